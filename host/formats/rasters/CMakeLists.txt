find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

# What the readers here share with those in the module.
tessera_add_host_library(decoding SOURCES decoding.cpp sidecars.cpp LIBRARIES tessera_text)

tessera_add_host_library(rasters
  SOURCES bmp.cpp cell_size.cpp esri_ascii.cpp gdal_loader.cpp image.cpp jpeg.cpp npy.cpp png.cpp
    raster.cpp rle.cpp
  LIBRARIES tessera_decoding JPEG::JPEG PNG::PNG ${CMAKE_DL_LIBS})

add_subdirectory(gdal)
