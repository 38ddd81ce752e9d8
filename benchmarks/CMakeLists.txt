# The scripts compile these for themselves. The target keeps them under the warnings and the linter.
add_executable(plain_peers plain_laser.cpp plain_stencils.cpp)
