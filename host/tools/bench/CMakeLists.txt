tessera_add_host_library(bench SOURCES at_scale.cpp commands.cpp report.cpp workloads.cpp
  LIBRARIES tessera_front tessera_sweep)
