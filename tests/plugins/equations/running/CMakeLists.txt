tessera_add_test(equations
  SOURCES reference_test.cpp running_test.cpp
  LIBRARIES tessera::sdk tessera_bands tessera_model_run
  NEEDS equations)
