# The installation, which can be moved, and its packages. The build tree gets the same lib/cmake and
# share, so that `tessera new` and find_package(Tessera) work from either.
include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/tessera)

# Installs the files that match below `folder`, and links to them from the build tree.
function(tessera_ship folder destination)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${patterns})
  set(links ${PROJECT_BINARY_DIR}/${destination})
  file(REMOVE_RECURSE ${links})
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH below)
    file(MAKE_DIRECTORY ${links}/${below})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}/${file} ${links}/${file} SYMBOLIC)
    install(FILES ${folder}/${file} DESTINATION ${destination}/${below})
  endforeach()
endfunction()

tessera_ship(sdk/cmake ${package_folder} *)
tessera_ship(sdk/templates share/tessera/templates *.in)
tessera_ship(sdk/src share/tessera/sdk/src *.cu *.cuh *.hpp)

# The build has copies of the gallery, for when it is taken to a machine without the sources.
file(GLOB gallery CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.toml)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/tessera/models)
foreach(file IN LISTS gallery)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/tessera/models/${name} COPYONLY)
endforeach()
install(FILES ${gallery} DESTINATION share/tessera/models)

install(TARGETS tessera RUNTIME DESTINATION bin)
if(TARGET tessera-gui)
  install(TARGETS tessera-gui RUNTIME DESTINATION bin)
endif()

tessera_plugins_in(plugins plugins)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/tessera/plugins)

install(DIRECTORY plugin_api/include/ sdk/include/ DESTINATION include)
install(TARGETS tessera_plugin_api tessera_sdk EXPORT TesseraTargets ARCHIVE DESTINATION lib/tessera)
install(EXPORT TesseraTargets NAMESPACE tessera:: DESTINATION ${package_folder})
export(EXPORT TesseraTargets NAMESPACE tessera:: FILE ${package_folder}/TesseraTargets.cmake)
set(version_file ${PROJECT_BINARY_DIR}/${package_folder}/tessera-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES ${version_file} DESTINATION ${package_folder})

install(DIRECTORY docs examples DESTINATION share/doc/tessera)
install(FILES README.md DESTINATION share/doc/tessera OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/tessera RENAME copyright)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The Tessera authors")
set(CPACK_PACKAGE_VENDOR "The Tessera authors")
set(CPACK_PACKAGE_FILE_NAME tessera-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Models are plugins with CPU and CUDA kernels. Includes the command, the window and the SDK.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "cmake (>= 3.25), g++ (>= 4:12), make, ffmpeg, gnuplot-nox, fonts-inter, fonts-font-awesome")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
