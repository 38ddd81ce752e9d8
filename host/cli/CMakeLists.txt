find_package(CLI11 REQUIRED)

tessera_add_host_library(cli
  SOURCES arguments.cpp interrupt.cpp progress.cpp run_options.cpp run_report.cpp supervisor.cpp text_table.cpp
  LIBRARIES tessera_front tessera_sweep)

file(GLOB subcommands CONFIGURE_DEPENDS *_command.cpp)
add_executable(tessera main.cpp parse.cpp ranks.cpp ${subcommands})
target_link_libraries(tessera PRIVATE tessera_bench tessera_check tessera_cli
  tessera_import tessera_scaffold tessera_worker CLI11::CLI11)
set_target_properties(tessera PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# CLI11 takes several times as long to optimise as to compile, and runs once.
set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0)
