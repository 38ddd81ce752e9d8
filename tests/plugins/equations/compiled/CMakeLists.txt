tessera_add_test(equations_compiled
  SOURCES cache_test.cpp compilers_test.cpp same_bits_test.cpp
  LIBRARIES tessera_equations_compiled tessera_equations_language tessera_model_run
  NEEDS equations tessera)
