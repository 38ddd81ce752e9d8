tessera_add_test(wildfire
  SOURCES exact_test.cpp theory_test.cpp input_test.cpp command_test.cpp ellipse_test.cpp
          ignition_test.cpp
  LIBRARIES tessera::sdk tessera_model_run tessera_pictures NEEDS wildfire tessera)
