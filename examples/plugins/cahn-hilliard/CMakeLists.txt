tessera_add_plugin(cahn-hilliard cahn_hilliard.cpp)
