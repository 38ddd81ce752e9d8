tessera_add_subdirectories()

tessera_add_plugin(equations
  equations.cpp
  interpreter/calls.cpp interpreter/code.cpp interpreter/interpreter.cpp interpreter/machine.cpp
  interpreter/segments.cpp interpreter/totals.cpp
  model/definition.cpp model/kernels.cpp model/text_rule.cpp)
target_include_directories(equations PRIVATE .)
target_link_libraries(equations PRIVATE tessera_equations_language tessera_equations_compiled)
