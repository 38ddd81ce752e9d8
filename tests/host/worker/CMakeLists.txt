function(tessera_add_ink target name version)
  tessera_add_plugin(${target} ink.cpp)
  target_compile_definitions(${target} PRIVATE INK_NAME="${name}" INK_VERSION=${version})
  target_compile_options(${target} PRIVATE -O1)
endfunction()

tessera_add_ink(ink ink 1)
tessera_add_ink(ink_rebuilt ink 2)  # lacks a parameter
tessera_add_ink(ink_refitted ink 3)  # has other fields
tessera_add_ink(sepia sepia 1)

tessera_add_test(worker
  SOURCES history_test.cpp timeline_test.cpp worker_test.cpp
  LIBRARIES tessera_worker tessera_test_support
  NEEDS tessera epidemic equations ink)

add_executable(watch_cost watch_cost.cpp)
target_link_libraries(watch_cost PRIVATE tessera_worker_protocol tessera_discovery)
