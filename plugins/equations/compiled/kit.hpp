// The SDK as a compiler is given it at run time. It lies in the plugin, so no header need be found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tessera::equations {

/// kit/cpu.hpp and kit/cuda.cuh, each joined with the headers that it includes.
std::string_view cpu_kit();
std::string_view cuda_kit();

/// Those with which plugins are built, and on which the bits rest.
std::vector<std::string> cpu_kernel_flags(bool for_gcc);
std::vector<std::string> cuda_kernel_flags();

/// What a part's bytes depend on: the compiler and its arguments, the kit and the rule.
std::string recipe_of(const std::string& compiler, const std::vector<std::string>& arguments,
                      std::string_view kit, const std::string& source);

}  // namespace tessera::equations
