#include "vocabulary.hpp"

#include <algorithm>

#include "source.hpp"

namespace tessera::equations {
namespace {

// clang-format off
constexpr std::string_view kOtherFunctions[] = {
    "lap", "lap9", "lap27", "lap_iso", "d_dx", "d_dy", "d_dz", "d2_dx2", "d2_dy2", "d2_dz2", "div",
    "grad", "dot", "advect", "convolve", "mean", "sum", "variance", "std", "at", "uniform", "normal",
    "noise", "clamp", "sech"};

constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"laplacian", "lap"}, {"laplace", "lap"}, {"nabla2", "lap"}, {"del2", "lap"}, {"Δ", "lap"},
    {"gradient", "grad"}, {"divergence", "div"}, {"ln", "log"}, {"fabs", "abs"}, {"sgn", "sign"},
    {"rand", "uniform"}, {"random", "uniform"}, {"randn", "normal"}, {"gaussian", "normal"},
    {"avg", "mean"}, {"average", "mean"}, {"total", "sum"}, {"var", "variance"}, {"clip", "clamp"},
    {"where", "if"}, {"ifelse", "if"}, {"arctan", "atan"}, {"dx", "d_dx"}, {"dy", "d_dy"},
    {"dz", "d_dz"}};
// clang-format on

std::vector<std::string> function_names() {
  std::vector<std::string> all(std::begin(kOtherFunctions), std::end(kOtherFunctions));
  for (const SdkFunction& function : kSdkFunctions) all.emplace_back(function.name);
  for (const NeighbourSum& sum : kNeighbourSums) all.emplace_back(sum.name);
  return all;
}

}  // namespace

bool is_function(std::string_view name) { return std::ranges::count(function_names(), name) > 0; }

std::string closest_function(std::string_view name) {
  for (const auto& [foreign, own] : kForeignNames) {
    if (foreign == name) return std::string(own);
  }
  return closest_name(name, function_names());
}

}  // namespace tessera::equations
