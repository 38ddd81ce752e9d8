add_library(numbers_kernels STATIC evaluate.cpp)
target_include_directories(numbers_kernels PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(numbers_kernels PUBLIC tessera::sdk)
tessera_set_kernel_flags(numbers_kernels)
if(TESSERA_HAS_CUDA)
  target_sources(numbers_kernels PRIVATE evaluate.cu)
  target_link_libraries(numbers_kernels PRIVATE tessera::sdk_cuda)
  target_compile_definitions(numbers_kernels INTERFACE TESSERA_HAS_CUDA=1)
endif()

tessera_add_test(numbers SOURCES functions_test.cpp math_test.cpp planes_test.cpp random_test.cpp
  LIBRARIES numbers_kernels tessera_test_support)
