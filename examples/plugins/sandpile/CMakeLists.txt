tessera_add_plugin(sandpile sandpile.cpp)
