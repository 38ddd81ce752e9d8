tessera_add_test(examples
  SOURCES cahn_hilliard_test.cpp ising_test.cpp lenia_test.cpp life_test.cpp sandpile_test.cpp
    templates_test.cpp
  LIBRARIES tessera_bench tessera_model_run
  NEEDS cahn-hilliard fashion grains heat ising lenia life sandpile)
