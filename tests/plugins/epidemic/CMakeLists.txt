tessera_add_test(epidemic
  SOURCES exact_test.cpp theory_test.cpp running_test.cpp input_test.cpp attributes_test.cpp
          trace_test.cpp command_test.cpp
  LIBRARIES tessera::sdk tessera_model_run NEEDS epidemic tessera)
