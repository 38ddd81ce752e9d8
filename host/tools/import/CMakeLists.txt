find_package(EXPAT REQUIRED)

tessera_add_host_library(import
  SOURCES description.cpp formula.cpp keywords.cpp opencl.cpp overlays.cpp ready.cpp terms.cpp
    tokens.cpp vtk_image.cpp xml.cpp
  LIBRARIES tessera_spec EXPAT::EXPAT)
