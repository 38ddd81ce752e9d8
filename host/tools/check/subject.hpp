#pragma once

#include <span>

#include "host/engine/simulation/whole_simulation.hpp"
#include "host/tools/check/conformance.hpp"

namespace tessera::host {

/// All that can be seen of a simulation at one step.
struct Imprint {
  explicit Imprint(Simulation& simulation);

  /// In words, the first thing in which `other` is not the same bit for bit; empty if none.
  [[nodiscard]] std::string difference(const Imprint& other) const;
  /// Throws "`what` ..." if there is one.
  void expect_same(const Imprint& other, const std::string& what) const;

  InstanceInfo info;
  uint64_t steps;
  bool finished;
  uint64_t hash;
  uint64_t fields_hash;
  Observation observation;
};

[[nodiscard]] bool same_bits(std::span<const double> first, std::span<const double> second);

/// One short run, which a check makes in several ways.
struct Trial {
  [[nodiscard]] WholeSimulation start() const { return {model, setup}; }
  /// Takes all the steps in one call.
  [[nodiscard]] Imprint finish() const;

  std::string label;  ///< as on a command line
  LoadedModel model;
  Setup setup;
  uint64_t steps = 0;
  bool is_volume = false;
};

/// The model under test.
class Subject {
 public:
  using Announce = std::function<void(const std::string&)>;
  enum class Size { least, small, own };

  /// The spec's parameters and inputs hold in every trial.
  Subject(LoadedModel model, RunSpec spec, Announce announce);

  [[nodiscard]] const LoadedModel& model() const { return model_; }
  [[nodiscard]] const ModelDescriptor& descriptor() const { return model_.descriptor(); }
  /// Says what comes next. It begins the message of a failure.
  void announce(const std::string& activity) const { announce_(activity); }

  /// Those that the model has and this machine can run.
  [[nodiscard]] std::vector<Backend> backends() const;

  /// At that size or the next that the model accepts. Throws if it accepts none.
  [[nodiscard]] Trial trial(Backend backend, Size size, const std::string& preset = "",
                            const std::vector<Setting>& settings = {}) const;

  /// Small ones: the defaults, each preset, and each other value of a choice or a switch. A
  /// volume is also tried as one cell, as a column, and with odd sides.
  [[nodiscard]] std::vector<Trial> trials(Backend backend) const;

  /// Announces and visits the trials of every back end. It is a skip if there is none.
  [[nodiscard]] Verdict for_each_trial(const std::function<void(const Trial&)>& visit) const;

 private:
  [[nodiscard]] Trial sized_trial(Backend backend, const RunSpec& spec,
                                  const std::vector<Setting>& sizes) const;

  LoadedModel model_;
  RunSpec spec_;
  Announce announce_;
  Setup shared_;
};

[[nodiscard]] inline Verdict skipped(std::string why) {
  return {Verdict::Kind::skipped, std::move(why)};
}

}  // namespace tessera::host
