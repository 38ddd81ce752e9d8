find_package(ZLIB REQUIRED)

tessera_add_host_library(sweep
  SOURCES backend_choice.cpp estimate.cpp field_sample.cpp figures.cpp grid.cpp identity.cpp
    journal.cpp mean_fields.cpp mean_series.cpp ranks.cpp recorder.cpp run_queue.cpp run_result.cpp
    runner.cpp scenarios.cpp summary.cpp sweep.cpp sweep_folder.cpp sweep_table.cpp
  LIBRARIES tessera_run ZLIB::ZLIB)
