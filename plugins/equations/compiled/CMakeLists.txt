add_library(tessera_equations_compiled STATIC
  cache.cpp cached_tuning.cpp cpu_toolchain.cpp files.cpp generator.cpp kit.cpp process.cpp)
target_include_directories(tessera_equations_compiled PUBLIC ..)
target_link_libraries(tessera_equations_compiled PUBLIC tessera::sdk ${CMAKE_DL_LIBS})
set_target_properties(tessera_equations_compiled PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The CUDA runtime loads kernels by itself from 12.8 on.
if(TESSERA_HAS_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8 AND TARGET CUDA::nvrtc)
  target_sources(tessera_equations_compiled PRIVATE cuda_toolchain.cpp nvrtc.cpp)
  target_link_libraries(tessera_equations_compiled PUBLIC tessera::sdk_cuda CUDA::cudart_static)
  target_compile_definitions(tessera_equations_compiled PUBLIC TESSERA_HAS_NVRTC=1 PRIVATE
    TESSERA_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
    TESSERA_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
elseif(TESSERA_HAS_CUDA)
  message(STATUS "Tessera: model files run on the CPU only, without the NVRTC of CUDA 12.8 or later")
endif()

set(folders ${CMAKE_CURRENT_SOURCE_DIR}/.. ${PROJECT_SOURCE_DIR}/sdk/include
  ${PROJECT_SOURCE_DIR}/plugin_api/include)
file(GLOB_RECURSE headers kit/* ${PROJECT_SOURCE_DIR}/sdk/include/* ${PROJECT_SOURCE_DIR}/plugin_api/include/*)
function(tessera_add_kit kit header left_out)
  add_custom_command(OUTPUT ${kit} DEPENDS cpu_module.hpp ${headers} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DHEADER=compiled/kit/${header} "-DFOLDERS=${folders}" -DOUT=${kit}
      "-DLEAVE_OUT=${left_out}" -P ${CMAKE_CURRENT_SOURCE_DIR}/kit/join.cmake)
  set_property(SOURCE kit.cpp APPEND PROPERTY OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${kit})
endfunction()
# <cmath> is there for models' own use, and is slow to read.
tessera_add_kit(cpu.kit cpu.hpp "<cmath>")
tessera_add_kit(cuda.kit cuda.cuh "<[a-z_.]+>|\"tessera/(cuda/runtime.cuh|model/simulation.hpp)\"")

tessera_list_kernel_flags()
set(definitions TESSERA_KITS="${CMAKE_CURRENT_BINARY_DIR}")
foreach(list exact_flags gcc_flags exact_cuda_flags)
  string(TOUPPER TESSERA_${list} name)
  list(JOIN ${list} "\",\"" joined)
  list(APPEND definitions "${name}=\"${joined}\"")
endforeach()
set_property(SOURCE kit.cpp PROPERTY COMPILE_DEFINITIONS ${definitions})
