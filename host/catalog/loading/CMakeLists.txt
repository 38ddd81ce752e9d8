find_package(Boost 1.74 REQUIRED CONFIG)

tessera_add_host_library(loading
  SOURCES loader.cpp
  LIBRARIES tessera_discovery Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(tessera_loading PRIVATE BOOST_DLL_USE_STD_FS)
