tessera_add_plugin(lenia lenia.cpp)
