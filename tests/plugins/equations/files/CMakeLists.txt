tessera_add_test(model_files
  SOURCES commands_test.cpp gallery_test.cpp language_test.cpp mistakes_test.cpp
  LIBRARIES tessera_equations_language tessera_model_run tessera_sweep
  NEEDS equations tessera counter ring stir)
