tessera_add_host_library(bands
  SOURCES band_plan.cpp band_share.cpp banded_simulation.cpp fitting.cpp held_rows.cpp
    resident_rows.cpp sliced_rows.cpp
  LIBRARIES tessera_cluster tessera_simulation)
