tessera_add_plugin(flow flow.cpp)
