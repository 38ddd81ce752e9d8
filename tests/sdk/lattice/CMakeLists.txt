tessera_add_plugin(lattice_rules rules.cpp)
tessera_add_plugin(feature_rules feature_rules.cpp)
tessera_add_plugin(volume_rules volume_rules.cpp)
foreach(plugin lattice_rules feature_rules volume_rules)
  target_include_directories(${plugin} PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()

tessera_add_test(lattice
  SOURCES features_test.cpp floats_test.cpp instance_test.cpp integrators_test.cpp quiet_test.cpp
    stepping_test.cpp tiling_test.cpp volume_test.cpp
  LIBRARIES tessera::sdk tessera_model_run
  NEEDS feature_rules fire heat-3d lattice_rules volume_rules wildfire)
target_include_directories(test_lattice PRIVATE ${PROJECT_SOURCE_DIR}/sdk)
