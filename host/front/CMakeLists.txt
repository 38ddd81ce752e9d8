tessera_add_host_library(front SOURCES console.cpp LIBRARIES tessera_base)
