tessera_add_host_library(bands
  SOURCES band_plan.cpp band_share.cpp banded_simulation.cpp fitting.cpp sliced_rows.cpp
  LIBRARIES tessera_cluster tessera_simulation)
