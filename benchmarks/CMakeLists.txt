# The scripts compile these for themselves. The target keeps them under the warnings and the linter.
add_executable(plain_peers plain_laser.cpp plain_stencils.cpp)

# Rules that exist only to be timed. They are built on request, beside the examples.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/example-plugins)
tessera_add_plugin(timed-rules timed_rules.cpp)
set_target_properties(timed-rules PROPERTIES EXCLUDE_FROM_ALL ON)
