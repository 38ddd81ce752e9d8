tessera_add_host_library(check
  SOURCES child.cpp conformance.cpp description_checks.cpp range_check.cpp same_bits_checks.cpp
    storage_checks.cpp subject.cpp volume_check.cpp
  LIBRARIES tessera_bands tessera_loop tessera_pictures)
