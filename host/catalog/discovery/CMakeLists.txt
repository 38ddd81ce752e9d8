tessera_add_host_library(discovery SOURCES catalog.cpp folders.cpp probe.cpp LIBRARIES tessera_spec)
