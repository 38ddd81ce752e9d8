set(sources backdrop.cpp describe.cpp fuel_table.cpp hills.cpp ignitions.cpp landscape.cpp
  prepare.cpp)
tessera_add_plugin(wildfire wildfire.cpp ${sources})
# What holds no kernel compiles as one unit, which halves the time.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(wildfire PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP description)
endif()
