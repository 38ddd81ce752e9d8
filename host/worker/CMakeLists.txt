add_subdirectory(protocol)

tessera_add_host_library(worker
  SOURCES opening.cpp sampling.cpp scenery.cpp server.cpp server_requests.cpp sweeping.cpp
    timeline.cpp
  LIBRARIES tessera_worker_protocol tessera_sweep)
