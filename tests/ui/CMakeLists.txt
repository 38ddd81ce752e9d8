set(needed tessera ink ink_rebuilt ink_refitted sepia counter mock_driver equations)

tessera_add_test(ui
  SOURCES editing_test.cpp form_test.cpp geometry_test.cpp series_test.cpp session_test.cpp
    sweep_test.cpp views_test.cpp
  LIBRARIES tessera_ui_state tessera_test_support
  NEEDS ${needed} gray-scott)

find_package(X11 QUIET)
if(TARGET tessera-gui AND X11_FOUND)
  tessera_add_test(window
    SOURCES screen.cpp window_driver.cpp window_test.cpp window_tasks_test.cpp
    LIBRARIES tessera_pictures tessera_rasters tessera_test_support X11::X11
    NEEDS ${needed} epidemic fire wildfire shapes stir_volume tessera-gui)
  # The macros of Xlib (None, Bool, Status) spoil other headers.
  set_source_files_properties(screen.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
