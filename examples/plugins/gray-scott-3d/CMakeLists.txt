tessera_add_plugin(gray-scott-3d gray_scott_3d.cpp)
