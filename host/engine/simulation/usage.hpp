#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/catalog/loading/loader.hpp"
#include "host/engine/simulation/setup.hpp"

namespace tessera::host {

enum class Ending : uint32_t {
  unknown = TESSERA_ENDING_UNKNOWN,
  expected = TESSERA_ENDING_EXPECTED,
  impossible = TESSERA_ENDING_NEVER,
};

/// What a model says of some settings. One without ext/usage.h uses every parameter.
struct Usage {
  std::vector<std::string> unused;  ///< for each parameter why it has no effect, or empty
  Ending ending = Ending::unknown;
};

[[nodiscard]] Usage usage_of(const LoadedModel& model, const Values& values,
                             const std::vector<InputFile>& inputs);

/// Of a run from this setup. It is unknown if the spec's changes turn it into another.
[[nodiscard]] Ending ending_of(const LoadedModel& model, const RunSpec& spec, const Setup& setup);

/// For `--steps until-finished`: refuses a run that cannot finish.
void require_ending(const LoadedModel& model, Ending ending);

/// Finds the keys that the user set or changes, and that have no effect at any step of any run.
class UnusedKeys {
 public:
  /// Both outlive it. What a record spells out is not the user's.
  UnusedKeys(const LoadedModel& model, const RunSpec& spec);

  /// Before the first run.
  void suspect(const std::string& key) { reasons_.emplace(key, ""); }
  [[nodiscard]] bool has_suspects() const { return !reasons_.empty(); }
  void add_run(const Setup& setup);
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void acquit_used(const Values& values, const std::vector<InputFile>& inputs);

  const LoadedModel& model_;
  const RunSpec& spec_;
  std::map<std::string, std::string> reasons_;
  uint64_t queries_ = 0;
};

}  // namespace tessera::host
