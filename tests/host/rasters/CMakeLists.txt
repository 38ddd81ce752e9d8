find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)

tessera_add_test(rasters SOURCES esri_ascii_test.cpp geotiff_test.cpp image_test.cpp npy_test.cpp
    rle_test.cpp tiff_stack_test.cpp tiff_test.cpp
  LIBRARIES tessera_rasters tessera_test_support JPEG::JPEG PNG::PNG TIFF::TIFF
  NEEDS tessera wildfire)
