tessera_add_host_library(results
  SOURCES exports.cpp fields_writer.cpp manifest.cpp output_folder.cpp result_writer.cpp room.cpp
    series_writer.cpp video_recorder.cpp xdmf.cpp
  LIBRARIES tessera_loop)

add_subdirectory(checkpoint)
