tessera_add_host_library(cluster SOURCES assignment.cpp cluster.cpp
  LIBRARIES tessera_simulation ${CMAKE_DL_LIBS})

option(TESSERA_MPI "Build the module for mpirun, where MPI is found" ON)
if(TESSERA_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(TESSERA_MPI AND MPI_C_FOUND)
  # Not named .so, so that nothing takes it for a plugin.
  add_library(tessera_mpi MODULE mpi_module.cpp)
  target_include_directories(tessera_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(tessera_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(tessera_mpi PRIVATE MPI::MPI_C)
  set_target_properties(tessera_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi SUFFIX .module
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tessera INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(tessera_cluster tessera_mpi)
  install(TARGETS tessera_mpi LIBRARY DESTINATION lib/tessera)
endif()
