find_package(tomlplusplus 3.3 REQUIRED)

tessera_add_host_library(spec
  SOURCES parse_run_file.cpp read_run_file.cpp record.cpp run_spec.cpp setting_tables.cpp
    toml_reader.cpp toml_text.cpp triggers.cpp write_run_file.cpp
  LIBRARIES tessera_model)
target_link_libraries(tessera_spec PRIVATE tessera_rasters tomlplusplus::tomlplusplus)
