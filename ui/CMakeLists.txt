find_package(fmt REQUIRED)

# The application's state and logic, which need no display.
file(GLOB state_sources CONFIGURE_DEPENDS state/*.cpp)
add_library(tessera_ui_state STATIC ${state_sources})
target_link_libraries(tessera_ui_state PUBLIC tessera_worker_protocol tessera_discovery)
set_target_properties(tessera_ui_state PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

option(TESSERA_GUI "Build the window where its libraries are found" ON)
find_package(PkgConfig QUIET)
if(TESSERA_GUI AND PKG_CONFIG_FOUND)
  pkg_check_modules(window QUIET IMPORTED_TARGET imgui glfw3 gl freetype2 fontconfig)
endif()
if(NOT TESSERA_GUI OR NOT window_FOUND)
  message(STATUS "No window: it needs TESSERA_GUI, Dear ImGui, GLFW, OpenGL, FreeType and Fontconfig")
  return()
endif()

file(GLOB drawing_sources CONFIGURE_DEPENDS platform/*.cpp widgets/*.cpp panels/*.cpp)
add_executable(tessera-gui main.cpp ${drawing_sources})
target_link_libraries(tessera-gui PRIVATE tessera_ui_state tessera_rasters PkgConfig::window
  ${CMAKE_DL_LIBS})
target_compile_definitions(tessera-gui PRIVATE GL_GLEXT_PROTOTYPES)
target_include_directories(tessera-gui SYSTEM PRIVATE ${window_INCLUDE_DIRS})
foreach(folder IN LISTS window_INCLUDE_DIRS)
  if(EXISTS ${folder}/backends/imgui_impl_glfw.h)
    target_include_directories(tessera-gui SYSTEM PRIVATE ${folder}/backends)
  endif()
endforeach()
set_target_properties(tessera-gui PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(tessera-gui tessera)

# The gallery shows the manual's pictures.
file(GLOB pictures CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/images/gallery/*.jpg)
foreach(picture IN LISTS pictures)
  cmake_path(GET picture FILENAME name)
  configure_file(${picture} ${PROJECT_BINARY_DIR}/share/tessera/pictures/${name} COPYONLY)
endforeach()
install(FILES ${pictures} DESTINATION share/tessera/pictures)
