find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The widget's sliders have the scales of the window's.
nanobind_add_module(tessera_python NB_SUPPRESS_WARNINGS binding/module.cpp binding/session.cpp
  ${PROJECT_SOURCE_DIR}/ui/state/numbers.cpp ${PROJECT_SOURCE_DIR}/ui/state/slider_scale.cpp)
target_link_libraries(tessera_python PRIVATE tessera_sweep)
target_link_options(tessera_python PRIVATE LINKER:--exclude-libs=ALL LINKER:--as-needed)
set(package ${CMAKE_CURRENT_BINARY_DIR}/tessera)
set_target_properties(tessera_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON)
set_target_properties(nanobind-static PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static PRIVATE -w)

# With copies of these, PYTHONPATH=build/python imports the package.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tessera
  tessera/*.py tessera/*.pyi tessera/*.js tessera/*.css tessera/py.typed)
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${package}/${file} DEPENDS tessera/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/tessera/${file} ${package})
  target_sources(tessera_python PRIVATE ${package}/${file})
endforeach()

# In a wheel, the package's folder is the prefix of the whole installation.
if(SKBUILD)
  install(TARGETS tessera_python LIBRARY DESTINATION .)
endif()
set(TESSERA_PROJ_DATABASE "" CACHE FILEPATH "proj.db, for a wheel that brings its own PROJ")
if(TESSERA_PROJ_DATABASE)
  install(FILES ${TESSERA_PROJ_DATABASE} DESTINATION share/proj)
endif()
