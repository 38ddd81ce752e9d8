find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET hdf5-serial>=1.10.7 hdf5>=1.10.7)

tessera_add_host_library(hdf5 SOURCES hdf5.cpp LIBRARIES tessera_base)
target_link_libraries(tessera_hdf5 PRIVATE PkgConfig::HDF5 ZLIB::ZLIB)
