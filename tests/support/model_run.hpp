// Drives a built plugin through the host library, for the tests of models.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "host/engine/simulation/whole_simulation.hpp"
#include "tests/support/support.hpp"

namespace tessera::test {

/// Parameters, as they are typed after --set.
using Settings = std::map<std::string, std::string>;

/// `settings` with `more` laid over them.
[[nodiscard]] Settings with(Settings settings, const Settings& more);

/// Where a model runs: "cuda", or the CPU with "baseline", "avx2" or "avx512".
using Target = std::string;

struct RunOptions {
  Target target;  ///< empty for the CPU at its best
  unsigned threads = 1;
  uint64_t seed = 1;
  uint64_t replica = 0;
  bool plain = false;
  std::string preset;
  std::vector<host::InputFile> inputs;
  const std::atomic<bool>* cancel = nullptr;
};

/// Loads each file once. `name` may be empty for the file's first model.
[[nodiscard]] const host::LoadedModel& load_test_model(const std::filesystem::path& plugin,
                                                       const std::string& name = "");

class ModelRun {
 public:
  ModelRun(const host::LoadedModel& model, const Settings& settings,
           const RunOptions& options = {});

  host::WholeSimulation* operator->() const { return simulation_.get(); }
  [[nodiscard]] host::WholeSimulation& simulation() const { return *simulation_; }
  [[nodiscard]] int width() const { return static_cast<int>(simulation_->info().picture_width); }
  [[nodiscard]] int height() const { return static_cast<int>(simulation_->info().picture_height); }

  [[nodiscard]] size_t field_index(const std::string& name) const;
  /// Every cell, or every node.
  [[nodiscard]] std::vector<double> field(const std::string& name) const;
  [[nodiscard]] std::vector<double> render(const host::View& view) const;
  [[nodiscard]] double observe(const std::string& name) const;
  /// Takes the steps, and gives each scalar observable after each of them.
  [[nodiscard]] std::map<std::string, std::vector<double>> record(uint64_t steps) const;
  void set_live(const Settings& settings) const;
  /// Overwrites the whole field.
  void write(const std::string& name, std::vector<double> values) const;
  [[nodiscard]] std::string save() const;
  void load(const std::string& state, uint64_t steps_done) const;
  /// The plugin's notes and warnings, a line each.
  [[nodiscard]] const std::string& log() const { return *log_; }

 private:
  std::shared_ptr<std::string> log_ = std::make_shared<std::string>();
  std::unique_ptr<host::WholeSimulation> simulation_;
};

/// The message with which the host or the plugin refuses, or "" if the call succeeds.
[[nodiscard]] std::string refusal(const std::function<void()>& call);

/// Steps the runs through the batch extension, and gives each one's series or its message.
std::vector<std::pair<std::vector<double>, std::string>> step_batch(
    const std::vector<ModelRun>& runs, uint64_t steps);

/// A suite that runs on a target, and skips one that this machine lacks.
class OnTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;
  [[nodiscard]] RunOptions options(RunOptions chosen = {}) const;
};

}  // namespace tessera::test

#define TESSERA_INSTANTIATE_ON(suite, ...)                          \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(__VA_ARGS__), \
                           [](const auto& target) { return target.param; })
/// Each instruction set and the GPU.
#define TESSERA_ON_EVERY_TARGET(suite) \
  TESSERA_INSTANTIATE_ON(suite, "baseline", "avx2", "avx512", "cuda")
/// The CPU at its best and the GPU, for tests that take longer.
#define TESSERA_ON_BOTH_BACKENDS(suite) TESSERA_INSTANTIATE_ON(suite, "cpu", "cuda")
