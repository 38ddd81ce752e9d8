find_package(nlohmann_json 3.11 REQUIRED)

tessera_add_host_library(model
  SOURCES abi.cpp cell_layout.cpp descriptors.cpp drawing.cpp json.cpp named_numbers.cpp slice.cpp
    values.cpp
  LIBRARIES tessera_base tessera_pictures tessera_text nlohmann_json::nlohmann_json)
