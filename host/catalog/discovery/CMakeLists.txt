tessera_add_host_library(discovery
  SOURCES catalog.cpp child_answer.cpp folders.cpp probe.cpp probe_memory.cpp
  LIBRARIES tessera_spec)
