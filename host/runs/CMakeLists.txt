tessera_add_host_library(run SOURCES handover.cpp run.cpp LIBRARIES tessera_bands tessera_checkpoint)

add_subdirectory(sweep)
