tessera_add_host_library(loop
  SOURCES chunk_sizer.cpp lockstep.cpp nan_watch.cpp run_loop.cpp time_average.cpp trigger_watch.cpp
  LIBRARIES tessera_simulation)
