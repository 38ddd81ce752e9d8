// What `tessera bench` times: the best case, and runs as people make them.
#pragma once

#include <string>
#include <tessera/lattice.hpp>
#include <vector>

namespace gray_scott {

inline std::vector<tessera::Benchmark> workloads() {
  std::vector<tessera::Benchmark> all;
  const auto add = [&all](const std::string& prefix, int side, std::uint64_t steps,
                          tessera_backend backend = TESSERA_BACKEND_CUDA) -> tessera::Benchmark& {
    constexpr double kBytesPerUpdate = 4 * sizeof(float);
    const std::string size = std::to_string(side);
    const tessera::Settings settings{{"size", size}, {"start", "scattered"}};
    const std::uint64_t lead_steps = backend == TESSERA_BACKEND_CUDA ? 96 : 48;
    return all.emplace_back(
        tessera::Benchmark{prefix + size, backend, settings, lead_steps, steps, kBytesPerUpdate});
  };

  add("", 16384, 192);
  for (const int side : {256, 512, 1024}) add("", side, 9600);
  add("totals-", 512, 9600).every_step = true;
  for (const int side : {4096, 8192}) add("totals-", side, 960).every_step = true;
  for (const int side : {2048, 4096}) {
    add("", side, 960);
    tessera::Benchmark& walled = add("no-flux-", side, 960);
    walled.settings.emplace_back("boundary", "no-flux");
    walled.baseline = std::to_string(side);
  }
  add("", 4001, 960).baseline = "4096";
  add("out-", 4096, 10000 - 96).writes_results = true;
  add("ranks-", 16384, 4800 - 96).ranks = 2;
  all.push_back({.name = "sweep",
                 .backend = TESSERA_BACKEND_CUDA,
                 .settings = {{"size", "128"}},
                 .steps = 10000,
                 .runs = 1000,
                 .baseline = "16384"});
  all.push_back({.name = "sliced",
                 .backend = TESSERA_BACKEND_CUDA,
                 .settings = {{"size", "32768"}, {"start", "scattered"}},
                 .steps = 1024,
                 .memory_limit = 4ULL << 30});

  add("", 4096, 96, TESSERA_BACKEND_CPU);
  tessera::Benchmark& with_totals = add("totals-", 4096, 96, TESSERA_BACKEND_CPU);
  with_totals.every_step = true;
  with_totals.baseline = "4096";
  return all;
}

}  // namespace gray_scott
