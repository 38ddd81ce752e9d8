tessera_add_plugin(stir stir.cpp)
tessera_add_plugin(stir_volume stir.cpp)
target_compile_definitions(stir_volume PRIVATE STIR_VOLUME)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/examples/validation)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/validation/*.toml)
foreach(example IN LISTS examples)
  configure_file(${example} ${PROJECT_BINARY_DIR}/examples/validation/ COPYONLY)
endforeach()

tessera_add_test(scale
  SOURCES bands_test.cpp checkpoint_test.cpp disasters_test.cpp folders_test.cpp ranks_test.cpp
    study_test.cpp sweep_test.cpp sweep_parts_test.cpp trigger_test.cpp validation_test.cpp
    volume_test.cpp xdmf_test.cpp
  LIBRARIES tessera_checkpoint tessera_sweep tessera_test_support
  NEEDS tessera stir stir_volume counter counter_rebuilt ring fire gray-scott laser percolation epidemic wildfire
    equations feature_rules gray-scott-3d lattice_rules lenia)
