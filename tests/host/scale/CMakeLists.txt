tessera_add_plugin(stir stir.cpp)
tessera_add_plugin(stir_volume stir.cpp)
target_compile_definitions(stir_volume PRIVATE STIR_VOLUME)

file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/examples/studies/* ${PROJECT_SOURCE_DIR}/examples/validation/*)
foreach(example IN LISTS examples)
  configure_file(${PROJECT_SOURCE_DIR}/${example} ${PROJECT_BINARY_DIR}/${example} COPYONLY)
endforeach()

tessera_add_test(scale
  SOURCES bands_test.cpp checkpoint_test.cpp disasters_test.cpp examples_test.cpp folders_test.cpp
    ranks_test.cpp study_test.cpp sweep_test.cpp sweep_parts_test.cpp trigger_test.cpp
    validation_test.cpp volume_test.cpp xdmf_test.cpp
  LIBRARIES tessera_checkpoint tessera_sweep tessera_test_support
  NEEDS tessera stir stir_volume counter counter_rebuilt ring fire gray-scott laser percolation epidemic wildfire
    equations feature_rules gray-scott-3d lattice_rules lenia)
