find_package(tomlplusplus 3.3 REQUIRED)

add_library(tessera_equations_language STATIC
  document.cpp emitter.cpp evaluate.cpp functions.cpp graph.cpp lexer.cpp lowering.cpp
  model_file.cpp names.cpp parser.cpp source.cpp stages.cpp stencils.cpp translator.cpp
  unknown_names.cpp vocabulary.cpp)
target_include_directories(tessera_equations_language PUBLIC ..)
target_link_libraries(tessera_equations_language
  PUBLIC tessera::sdk PRIVATE tomlplusplus::tomlplusplus)
# Coefficients are part of a run's bits. Reading takes milliseconds, so it is built for a short wait.
tessera_set_kernel_flags(tessera_equations_language)
target_compile_options(tessera_equations_language PRIVATE -O1)
set_target_properties(tessera_equations_language PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
