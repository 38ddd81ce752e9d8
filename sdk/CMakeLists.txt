# The parts of the SDK that are not templates, linked statically into each plugin.
function(tessera_add_sdk_library name pattern)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${pattern})
  add_library(tessera_${name} STATIC ${sources})
  add_library(tessera::${name} ALIAS tessera_${name})
  set_target_properties(tessera_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tessera_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(tessera_${name} PUBLIC ${ARGN})
  tessera_set_kernel_flags(tessera_${name})
endfunction()

tessera_add_sdk_library(sdk *.cpp tessera::plugin_api)
target_compile_features(tessera_sdk PUBLIC cxx_std_20)
# It is the same with CUDA and without.
set_property(TARGET tessera_sdk PROPERTY COMPILE_DEFINITIONS)

# Each folder compiles as one unit, which halves the time. The CPU's kernels stay apart.
set_target_properties(tessera_sdk PROPERTIES UNITY_BUILD ON)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(tessera_sdk PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder lattice model network)
    file(GLOB sources src/${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/cpu_[a-z_]*(stepper|convolution)\\.cpp$")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endif()

if(TESSERA_HAS_CUDA)
  tessera_add_sdk_library(sdk_cuda *.cu tessera::sdk)
endif()
