tessera_add_plugin(epidemic
  model.cpp attributes.cpp course.cpp design.cpp rule.cpp scheme.cpp start.cpp transitions.cpp
  cpu_stepper.cpp cuda_stepper.cu)
# What holds no kernel compiles as one unit, which takes a third of the time.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(epidemic PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(model.cpp attributes.cpp course.cpp design.cpp rule.cpp scheme.cpp
    start.cpp transitions.cpp PROPERTIES UNITY_GROUP description)
endif()
