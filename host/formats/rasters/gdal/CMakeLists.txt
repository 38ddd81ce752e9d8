option(TESSERA_GDAL "Build the module for TIFF and coordinate systems, where GDAL is found" ON)
if(TESSERA_GDAL)
  find_package(GDAL 3.4)
endif()
if(NOT TESSERA_GDAL OR NOT GDAL_FOUND)
  message(WARNING "Without GDAL (libgdal-dev), TIFF files and coordinate systems cannot be read.")
  return()
endif()

# Not named .so, so that nothing takes it for a plugin.
add_library(tessera_gdal MODULE bands.cpp coordinate_system.cpp dataset.cpp module.cpp page.cpp
  tiff_directory.cpp tiff_stack.cpp)
target_link_libraries(tessera_gdal PRIVATE tessera_decoding GDAL::GDAL)
target_link_options(tessera_gdal PRIVATE LINKER:--exclude-libs=ALL LINKER:--as-needed)
set_target_properties(tessera_gdal PROPERTIES PREFIX "" OUTPUT_NAME gdal SUFFIX .module
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tessera INSTALL_RPATH_USE_LINK_PATH ON
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(tessera_rasters tessera_gdal)
install(TARGETS tessera_gdal LIBRARY DESTINATION lib/tessera)
