find_package(EXPAT REQUIRED)

tessera_add_host_library(graphs
  SOURCES column_names.cpp edge_list.cpp edge_list_layout.cpp gml.cpp graph.cpp graph_builder.cpp
    graphml.cpp line_sample.cpp matrix_market.cpp node_ids.cpp node_naming.cpp node_rows.cpp pajek.cpp
    shape_doubts.cpp
  LIBRARIES tessera_text EXPAT::EXPAT)
