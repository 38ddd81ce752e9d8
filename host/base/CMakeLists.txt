tessera_add_host_library(base
  SOURCES atomic_file.cpp backlog.cpp control_groups.cpp error.cpp log.cpp memory.cpp module.cpp
    names.cpp process.cpp spool.cpp)
target_compile_definitions(tessera_base PUBLIC TESSERA_VERSION="${PROJECT_VERSION}")
