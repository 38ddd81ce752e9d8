find_package(TBB REQUIRED)

set(thread_pool thread_pool.cpp)
if(TESSERA_SANITIZE MATCHES thread)
  set(thread_pool thread_pool_tsan.cpp)
endif()

tessera_add_host_library(simulation
  SOURCES changes.cpp cut.cpp device_field.cpp field_inputs.cpp gpu.cpp host_table.cpp input_cache.cpp
    instance.cpp launch.cpp pictures.cpp simulation.cpp small_work.cpp space_time.cpp
    ${thread_pool} usage.cpp whole_simulation.cpp
  LIBRARIES tessera_graphs tessera_hdf5 tessera_loading tessera_rasters tessera_spec)
target_link_libraries(tessera_simulation PRIVATE TBB::tbb)
