tessera_add_test(model_files
  SOURCES language_test.cpp mistakes_test.cpp
  LIBRARIES tessera_equations_language tessera_model_run
  NEEDS equations tessera)
