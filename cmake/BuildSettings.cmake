# Options and flags for building this repository. Flags that every plugin needs are in the SDK.
option(TESSERA_TESTS "Build the tests" ON)
option(TESSERA_PYTHON "Build the Python module, with the nanobind of Python_EXECUTABLE" OFF)
option(TESSERA_WERROR "Treat warnings as errors" OFF)
set(TESSERA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TESSERA_WERROR})
# Kernels ask for -O3 themselves; elsewhere it only lengthens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(TESSERA_CCACHE ccache)
if(TESSERA_CCACHE)
  foreach(language C CXX CUDA)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${TESSERA_CCACHE})
  endforeach()
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>")
# GCC 12 reports overlaps that cannot happen when it inlines std::string's operator+.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

if(TESSERA_SANITIZE)
  # Instrumented code is slow to compile, so it is lightly optimised. It keeps its assertions.
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -D_GLIBCXX_ASSERTIONS")
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${TESSERA_SANITIZE};-fno-sanitize-recover=all;-g1>")
  add_link_options(-fsanitize=${TESSERA_SANITIZE})
endif()

# Adds every folder below the current one that has a CMakeLists.txt.
function(tessera_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# The plugins' targets in the subfolders of a folder of the repository.
function(tessera_plugins_in folder result)
  get_property(subfolders DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} PROPERTY SUBDIRECTORIES)
  set(plugins)
  foreach(subfolder IN LISTS subfolders)
    get_property(targets DIRECTORY ${subfolder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      if(type STREQUAL MODULE_LIBRARY)
        list(APPEND plugins ${target})
      endif()
    endforeach()
  endforeach()
  set(${result} ${plugins} PARENT_SCOPE)
endfunction()
