find_package(EXPAT REQUIRED)

tessera_add_host_library(graphs
  SOURCES edge_list.cpp edge_list_layout.cpp gml.cpp graph.cpp graph_builder.cpp graphml.cpp
    matrix_market.cpp node_ids.cpp pajek.cpp
  LIBRARIES tessera_text EXPAT::EXPAT)
