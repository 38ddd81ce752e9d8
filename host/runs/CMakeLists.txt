tessera_add_host_library(run SOURCES run.cpp LIBRARIES tessera_bands tessera_checkpoint)

add_subdirectory(sweep)
