tessera_add_plugin(counter plugins/counter.c)
tessera_add_plugin(counter_rebuilt plugins/counter.c)
target_compile_definitions(counter_rebuilt PRIVATE COUNTER_DRIFT=1)
tessera_add_plugin(ring plugins/ring.c)
tessera_add_plugin(shapes plugins/shapes.c)
set(needed tessera counter ring shapes)

foreach(fault crashes exits hangs newer_abi no_entry refuses unresolved)
  add_library(load_${fault} MODULE plugins/broken.c)
  target_link_libraries(load_${fault} PRIVATE tessera::plugin_api)
  target_compile_definitions(load_${fault} PRIVATE FAULT_${fault})
  set_target_properties(load_${fault} PROPERTIES PREFIX "")
  list(APPEND needed load_${fault})
endforeach()

add_library(mock_driver MODULE plugins/mock_driver.c)
set_target_properties(mock_driver PROPERTIES PREFIX "")

tessera_add_test(host
  SOURCES base_test.cpp bench_test.cpp command_test.cpp descriptors_test.cpp import_test.cpp
    inputs_test.cpp loader_test.cpp results_test.cpp run_file_test.cpp run_loop_test.cpp run_test.cpp shapes_test.cpp
    simulation_test.cpp values_test.cpp
  LIBRARIES tessera_bench tessera_cli tessera_import tessera_test_support
  NEEDS ${needed} epidemic equations mock_driver percolation wildfire)
