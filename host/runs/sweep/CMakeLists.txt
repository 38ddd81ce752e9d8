find_package(ZLIB REQUIRED)

tessera_add_host_library(sweep
  SOURCES crash_guard.cpp field_sample.cpp figures.cpp grid.cpp journal.cpp lockstep.cpp
    mean_fields.cpp mean_series.cpp ranks.cpp recorder.cpp run_queue.cpp run_result.cpp runner.cpp
    summary.cpp sweep.cpp sweep_folder.cpp
  LIBRARIES tessera_bands tessera_results ZLIB::ZLIB)
