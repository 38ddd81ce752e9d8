find_package(nlohmann_json REQUIRED)

# What the window shares with the worker. It loads no plugin.
tessera_add_host_library(worker_protocol
  SOURCES channel.cpp history.cpp pacing.cpp protocol.cpp worker_link.cpp
  LIBRARIES tessera_model tessera_pictures tessera_spec)
target_link_libraries(tessera_worker_protocol PRIVATE nlohmann_json::nlohmann_json)
# Its messages are small, and its templates slow to optimise.
set_source_files_properties(protocol.cpp PROPERTIES COMPILE_OPTIONS -O1)
