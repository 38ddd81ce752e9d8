tessera_add_test(flow SOURCES flow_test.cpp LIBRARIES tessera_model_run NEEDS flow)
