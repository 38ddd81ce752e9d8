tessera_add_host_library(loop
  SOURCES interrupt.cpp nan_watch.cpp progress.cpp run_loop.cpp time_average.cpp
  LIBRARIES tessera_simulation)
