find_package(ZLIB REQUIRED)

tessera_add_host_library(checkpoint
  SOURCES blob.cpp checkpoint.cpp checkpointer.cpp saved_frames.cpp
  LIBRARIES tessera_results ZLIB::ZLIB)
