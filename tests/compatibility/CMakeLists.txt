# Nothing in abi_* or results_* may ever be edited, and their plugins see no current header.
set(layouts)
set(frozen_plugins)
foreach(release 1_0 1_1)
  set(frozen_headers ${CMAKE_CURRENT_SOURCE_DIR}/abi_${release}/include)
  add_library(frozen_${release} MODULE abi_${release}/plugin.c)
  target_include_directories(frozen_${release} PRIVATE ${frozen_headers})
  set_target_properties(frozen_${release} PROPERTIES PREFIX "")
  list(APPEND frozen_plugins frozen_${release})

  foreach(layout frozen_layout_${release} current_layout_${release})
    add_library(${layout} OBJECT layout.c)
    target_compile_definitions(${layout} PRIVATE
      LAYOUT=${layout} MEMBERS="abi_${release}/members.inc")
    list(APPEND layouts ${layout})
  endforeach()
  target_include_directories(frozen_layout_${release} PRIVATE ${frozen_headers})
  target_link_libraries(current_layout_${release} PRIVATE tessera::plugin_api)

  # Beside the test, so that a copied build still finds them.
  file(GLOB results CONFIGURE_DEPENDS results_${release}/*)
  file(COPY ${results} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/results_${release})
endforeach()

# Packed, since a series lies outside its checkpoint only beyond 256 KiB.
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/results_1_1/killed.tar.gz
  DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/results_1_1)

tessera_add_test(compatibility SOURCES abi_test.cpp results_test.cpp
  LIBRARIES ${layouts} tessera_model_run tessera_worker
  NEEDS tessera ${frozen_plugins} epidemic equations fire flow gray-scott laser percolation wildfire)
