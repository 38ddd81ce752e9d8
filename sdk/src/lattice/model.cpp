// Joins the rules of a lattice model, and their kernels from both compilers, into one Model.
#include <map>

#include "src/lattice/lattice.hpp"

namespace tessera::lattice {
namespace {

std::map<std::string, std::vector<Kernels>>& cuda_kernels_by_model() {
  static std::map<std::string, std::vector<Kernels>> all;
  return all;
}

std::unique_ptr<Simulation> create_lattice(const std::vector<RuleType>& types, Setup& setup) {
  for (const RuleType& type : types) {
    std::unique_ptr<AnyRule> rule = type.prototype->with(setup.values);
    if (!rule->fits()) continue;
    rule->configure(setup.host);
    return (setup.banded ? make_banded_lattice : make_whole_lattice)(type, std::move(rule), setup);
  }
  throw invalid("none of the model's rules fits these parameters");
}

// A pass reads and writes each stored word once. The grid is far larger than any cache.
Benchmark default_benchmark(const RuleType& type, tessera_backend backend) {
  const bool on_gpu = backend == TESSERA_BACKEND_CUDA;
  const double bytes = 2.0 * sizeof(std::uint32_t) * type.planes / type.cells_per_word +
                       static_cast<double>(type.ground_bytes);
  const double most_bytes = on_gpu ? 0x1p33 : 0x1p29;
  const bool volume = type.plan->volume;
  int side = volume ? (on_gpu ? 1024 : 256) : (on_gpu ? 16384 : 4096);
  while (bytes * side * side * (volume ? side : 1) > most_bytes) side /= 2;
  const bool on_line = type.plan->lattice == TESSERA_LATTICE_LINE;
  const std::string size = std::to_string(on_line ? side * side : side);
  Settings settings = {{"width", size}};
  if (!on_line) settings.emplace_back("height", size);
  if (volume) settings.emplace_back("depth", size);
  return {size, backend, settings, 48, on_gpu ? 192U : 96U, bytes};
}

}  // namespace

void register_cuda_kernels(const char* model, std::vector<Kernels> kernels) {
  cuda_kernels_by_model()[model] = std::move(kernels);
}

Model make_model(const char* model, std::vector<RuleType> types) {
  Description description = *types.front().plan->description;
  const auto registered = cuda_kernels_by_model().find(model);
  if (registered != cuda_kernels_by_model().end()) {
    description.offer_cuda();
    for (std::size_t rule = 0; rule < types.size(); ++rule)
      types[rule].cuda = registered->second[rule];
  }
  if (description.data().benchmarks.empty()) {
    for (const tessera_backend backend : {TESSERA_BACKEND_CUDA, TESSERA_BACKEND_CPU}) {
      if ((description.data().backends & backend) == 0) continue;
      description.benchmark(default_benchmark(types.front(), backend));
    }
  }
  return {std::move(description),
          [all = std::move(types)](Setup& setup) { return create_lattice(all, setup); }};
}

}  // namespace tessera::lattice
