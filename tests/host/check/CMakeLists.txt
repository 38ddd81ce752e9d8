tessera_add_plugin(faulty faulty.c)
target_include_directories(faulty PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(faulty PROPERTIES C_STANDARD 11)

tessera_plugins_in(plugins plugins)
tessera_plugins_in(examples/plugins examples)
tessera_add_test(check SOURCES check_test.cpp LIBRARIES tessera_test_support
  NEEDS tessera faulty lattice_rules mock_driver ${plugins} ${examples})
list(REMOVE_ITEM plugins equations) # it has no model of its own, and is checked on the gallery
list(JOIN plugins " " plugins)
list(JOIN examples " " examples)
target_compile_definitions(test_check PRIVATE
  TESSERA_PLUGINS="${plugins}" TESSERA_EXAMPLES="${examples}")
