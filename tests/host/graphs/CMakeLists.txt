tessera_add_test(graphs SOURCES edge_list_test.cpp graph_test.cpp listed_formats_test.cpp
    shapes_test.cpp
  LIBRARIES tessera_graphs tessera_test_support)
