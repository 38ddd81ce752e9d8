find_package(fmt REQUIRED)

# tessera_add_host_library(name SOURCES ... LIBRARIES ...) builds tessera_NAME.
# Host headers are included by their path from the repository's root.
function(tessera_add_host_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(tessera_${name} STATIC ${arg_SOURCES})
  target_include_directories(tessera_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(tessera_${name} PUBLIC tessera::plugin_api fmt::fmt ${arg_LIBRARIES})
  # Most of a file's time goes to the standard library's templates, which joined sources share.
  set_target_properties(tessera_${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
  target_compile_options(tessera_${name} PRIVATE -fno-semantic-interposition)
  add_dependencies(tessera_${name} tessera_floors)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.?pp ${PROJECT_SOURCE_DIR}/ui/*.?pp)
add_custom_command(OUTPUT floors.checked DEPENDS Floors.cmake ${sources}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/Floors.cmake
  COMMAND ${CMAKE_COMMAND} -E touch floors.checked
  COMMENT "Checking who includes whom")
add_custom_target(tessera_floors DEPENDS floors.checked)

tessera_add_subdirectories()
