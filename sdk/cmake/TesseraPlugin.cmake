# Sets the flags on which "same seed, same bits" rests, and those that GCC needs for speed. Model
# files are compiled with them too, at run time.
macro(tessera_list_kernel_flags)
  set(exact_flags -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)
  set(exact_cuda_flags --fmad=false --ftz=true)
  # A rule's own short loops must be unrolled before the loop over cells can be vectorised.
  set(unrolling max-completely-peel-times=32 max-completely-peeled-insns=4000 max-peel-branches=1000)
  list(TRANSFORM unrolling PREPEND --param=)
  # GCC's `flatten` passes over the copies that these make, and a rule's lambda may be one.
  set(gcc_flags ${unrolling} -fno-ipa-sra -fno-ipa-cp)
endmacro()

# For any target that holds kernels.
function(tessera_set_kernel_flags target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    CUDA_RUNTIME_LIBRARY Static
    CUDA_STANDARD 20)
  set(level -O3)
  if(TESSERA_SANITIZE)
    set(level -O1) # instrumented kernels take very long to optimise
  endif()
  tessera_list_kernel_flags()
  set(host_flags ${level} ${exact_flags})
  list(JOIN host_flags "," joined_flags)
  set(cuda_flags ${exact_cuda_flags} --expt-relaxed-constexpr -Xcompiler=${joined_flags})
  if(TESSERA_SANITIZE OR CMAKE_UNITY_BUILD)
    set(gcc_flags) # clang-tidy does not know them
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${gcc_flags}>"
    "$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
    # Wide vectors never cross a call between instruction sets: kernels are inlined whole.
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
  if(TESSERA_HAS_CUDA)
    target_compile_definitions(${target} PRIVATE TESSERA_HAS_CUDA=1)
  endif()
endfunction()

# tessera_add_plugin(name source...) builds name.so.
#
# A source with a TESSERA_LATTICE_MODEL or TESSERA_NETWORK_MODEL line is compiled a second time, by
# nvcc. Sources ending in .cu are left out where there is no CUDA. C sources use the bare ABI.
function(tessera_add_plugin name)
  add_library(${name} MODULE)
  set(libraries tessera::plugin_api)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    set(cuda_library tessera::sdk_cuda)
    if(source MATCHES "\\.(cpp|cc|cxx)$")
      list(APPEND libraries tessera::sdk)
      target_sources(${name} PRIVATE ${source})
      file(STRINGS ${source} rule_lines REGEX "^ *TESSERA_(LATTICE|NETWORK)_MODEL")
      if(NOT rule_lines)
        continue()
      endif()
      # Outside this repository that library is compiled for each project, and networks are slow to.
      if(TARGET tessera::sdk_cuda_lattice AND NOT rule_lines MATCHES NETWORK)
        set(cuda_library tessera::sdk_cuda_lattice)
      endif()
      cmake_path(GET source STEM stem)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}_${stem}.cu)
      file(RELATIVE_PATH included ${CMAKE_CURRENT_BINARY_DIR} ${source})
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${included}\"\n")
      set(source ${wrapper})
    endif()
    if(NOT source MATCHES "\\.cu$")
      target_sources(${name} PRIVATE ${source})
    elseif(TESSERA_HAS_CUDA)
      target_sources(${name} PRIVATE ${source})
      list(APPEND libraries ${cuda_library})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES libraries)
  target_link_libraries(${name} PRIVATE ${libraries})

  tessera_set_kernel_flags(${name})
  get_property(launcher TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER
    sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/explain_nvcc.sh ${launcher})
  set(version_script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  set_target_properties(${name} PROPERTIES PREFIX "" LINK_DEPENDS ${version_script})
  target_link_options(${name} PRIVATE
    "LINKER:--version-script=${version_script}" LINKER:--no-undefined LINKER:--as-needed)
endfunction()
