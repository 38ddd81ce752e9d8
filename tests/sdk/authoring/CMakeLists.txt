# The tutorial's blocks of C++, one after another, are a whole plugin.
set(tutorial ${PROJECT_SOURCE_DIR}/docs/tutorial.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tutorial})
file(READ ${tutorial} rest)
set(code "")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND code "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT spirals.cpp CONTENT "@code@" @ONLY)
tessera_add_plugin(spirals ${CMAKE_CURRENT_BINARY_DIR}/spirals.cpp)

set(places TESSERA_SOURCES="${PROJECT_SOURCE_DIR}" TESSERA_COMPILER="${CMAKE_CXX_COMPILER}")

tessera_add_test(authoring SOURCES machines_test.cpp mistakes_test.cpp new_test.cpp tutorial_test.cpp
  LIBRARIES tessera_model_run NEEDS tessera equations spirals)
target_compile_definitions(test_authoring PRIVATE ${places})

# A sanitized SDK cannot be linked into a newcomer's project.
find_package(X11 QUIET)
if(TARGET tessera-gui AND X11_FOUND AND NOT TESSERA_SANITIZE)
  tessera_plugins_in(plugins plugins)
  tessera_add_test(journey SOURCES journey_test.cpp ../../ui/screen.cpp
    LIBRARIES tessera_test_support X11::X11 NEEDS tessera-gui ${plugins})
  set_source_files_properties(../../ui/screen.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(test_journey PRIVATE ${places} TESSERA_WERROR="${TESSERA_WERROR}")
endif()
