tessera_add_host_library(results
  SOURCES exports.cpp fields_writer.cpp output_folder.cpp pictures.cpp result_writer.cpp
    series_writer.cpp
  LIBRARIES tessera_loop)

add_subdirectory(checkpoint)
