find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROJ REQUIRED IMPORTED_TARGET proj)
# Debian's libgeotiff comes with no CMake or pkg-config file.
find_path(GEOTIFF_INCLUDE_DIR geotiffio.h PATH_SUFFIXES geotiff libgeotiff REQUIRED)
find_library(GEOTIFF_LIBRARY geotiff REQUIRED)

tessera_add_host_library(rasters
  SOURCES bmp.cpp coordinate_system.cpp decoding.cpp esri_ascii.cpp geotiff_tags.cpp image.cpp
    jpeg.cpp npy.cpp png.cpp raster.cpp rle.cpp tiff_file.cpp tiff_image.cpp tiff_raster.cpp tiff_stack.cpp
  LIBRARIES tessera_text JPEG::JPEG PNG::PNG ${GEOTIFF_LIBRARY} TIFF::TIFF PkgConfig::PROJ)
target_include_directories(tessera_rasters SYSTEM PRIVATE ${GEOTIFF_INCLUDE_DIR})
