#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "host/catalog/model/view.hpp"
#include "host/engine/simulation/instance.hpp"

namespace tessera::host {

struct StepOutcome {
  uint64_t steps = 0;  ///< taken by this call; fewer than asked only if finished or cancelled
  bool finished = false;
  bool cancelled = false;
};

/// NaN equals NaN here.
[[nodiscard]] bool same_numbers(std::span<const double> first, std::span<const double> second);

struct Observation {
  std::vector<double> scalars;              ///< as InstanceInfo::scalar_observables
  std::vector<std::vector<double>> arrays;  ///< as InstanceInfo::array_observables
};

/// As tessera_patch.
struct Patch {
  size_t field = 0;
  uint64_t x = 0;
  uint64_t y = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  std::vector<double> values;
  uint64_t z = 0;
  uint64_t depth = 1;

  [[nodiscard]] tessera_patch abi() const {
    return {sizeof(tessera_patch), 0, field, x, y, width, height, values.data(), z, depth};
  }
};

/// Each moves exactly the bytes of its span, or throws.
using ByteSink = std::function<void(std::span<const std::byte>)>;
using ByteSource = std::function<void(std::span<std::byte>)>;

class SpaceTime;

/// A running model, wherever its grid is held. Calls come one at a time. One that needs an
/// extension which the model lacks is bad input.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// The plugin's instance: for a banded grid, the one that holds the parameters and the clock.
  [[nodiscard]] virtual Instance& instance() const = 0;
  [[nodiscard]] const ModelDescriptor& model() const { return instance().model().descriptor(); }
  [[nodiscard]] const InstanceInfo& info() const { return instance().info(); }
  [[nodiscard]] Backend backend() const { return instance().setup().backend; }

  [[nodiscard]] virtual uint64_t steps_done() const = 0;
  [[nodiscard]] virtual uint64_t slices() const { return 1; }
  [[nodiscard]] virtual uint64_t ranks() const { return 1; }

  /// With 0 steps it only says whether the run has finished. `series`, if given, is replaced by a
  /// row of scalar observables for each step taken.
  virtual StepOutcome step(uint64_t steps, std::vector<double>* series) = 0;
  StepOutcome step(uint64_t steps) { return step(steps, nullptr); }
  /// Whether a series costs much less than a `reduce` after each step.
  [[nodiscard]] virtual bool has_cheap_series() const = 0;
  /// Rows this close are cheaper picked from a cheap series than reduced one by one.
  [[nodiscard]] virtual uint64_t dense_row_gap() const { return 8; }
  /// Fewer steps than this a call waste time, however long they take.
  [[nodiscard]] virtual uint64_t efficient_steps() const { return 1; }

  /// Writes view.pixel_count() elements of the field's type.
  virtual void render(const View& view, void* pixels) = 0;
  /// A line's past, up to the present step. Null unless it is kept.
  virtual const SpaceTime* space_time() { return nullptr; }
  virtual Observation reduce(bool with_arrays) = 0;
  virtual uint64_t hash() = 0;

  /// `values` is info().values with some live ones changed. All are applied, or none.
  virtual void set_live(const Values& values) { instance().set_live(values); }
  virtual void write(const Patch& patch) = 0;

  virtual void save(const ByteSink& sink) = 0;
  /// `steps_done` is what steps_done() gave when the state was saved.
  virtual void load(const ByteSource& source, uint64_t steps_done) = 0;
};

/// The first and largest of the strips below.
[[nodiscard]] View first_strip(const InstanceInfo& info, size_t field);

/// All of them, in order.
[[nodiscard]] std::vector<View> strips_of(const InstanceInfo& info, size_t field);

/// Renders a whole field exactly, in order, a few megabytes at a time. Each view is whole
/// planes, whole rows of one plane, part of one very long row, or a run of nodes.
void for_each_strip(Simulation& simulation, size_t field,
                    const std::function<void(const View& strip, const void* values)>& take);

/// The hash of a model that provides none: that of its stored fields.
[[nodiscard]] uint64_t hash_of_fields(Simulation& simulation);

/// Refuse what lies outside the picture or names no field, before a plugin sees it.
void check_view(const InstanceInfo& info, const View& view);
void check_patch(const InstanceInfo& info, const Patch& patch);

}  // namespace tessera::host
