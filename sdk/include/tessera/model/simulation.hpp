// The C++ face of the ABI. The lattice and network engines implement it; so does a model that
// brings its own kernels. Views and patches arrive checked and whole, and exceptions become
// statuses.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tessera/model/description.hpp"
#include "tessera/model/setup.hpp"
#include "tessera/model/state_stream.hpp"

namespace tessera {

/// See tessera_backdrop. Empty for none.
struct Backdrop {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::vector<std::uint8_t> pixels;
};

/// See tessera_instance_info.
struct Outputs {
  std::vector<std::uint64_t> shape;
  std::uint64_t picture_width = 0;
  std::uint64_t picture_height = 0;
  std::vector<Field> fields;
  std::vector<Observable> observables;
  Backdrop backdrop;
  std::uint64_t updates_per_step = 0;
  tessera_lattice_kind lattice = TESSERA_LATTICE_SQUARE;
};

/// Fewer steps than asked, without `finished`, means that the host cancelled.
struct Outcome {
  std::uint64_t steps_done = 0;
  bool finished = false;
};

/// The first cell of pixel `pixel`, along an axis of a tessera_view.
TESSERA_RULE std::uint64_t first_cell(std::uint64_t origin, std::uint64_t cells,
                                      std::uint64_t pixels, std::uint64_t pixel) {
  return origin + pixel * cells / pixels;
}

/// See ext/resident.h.
class ResidentBands {
 public:
  virtual ~ResidentBands() = default;
  virtual void keep(std::span<const tessera_band* const> bands, std::uint64_t ghost_rows) = 0;
  virtual void share_ghosts(std::uint64_t steps) = 0;
  virtual void fetch(const tessera_band& rows) = 0;
  virtual void store(const tessera_band& rows) = 0;
};

/// See ext/bands.h.
class Bands {
 public:
  virtual ~Bands() = default;
  [[nodiscard]] virtual tessera_band_layout layout() const = 0;
  virtual void* allocate(std::uint64_t bytes) = 0;
  virtual void release(void* buffer) = 0;
  virtual void start(const tessera_band& band) = 0;
  virtual void advance(const tessera_band_trip& trip) = 0;
  virtual void measure(const tessera_band& band, void* partial) = 0;
  virtual void merge(void* into, const void* from, std::uint64_t count) const = 0;
  virtual Outcome accept(const void* partials, std::uint64_t steps, double* series) = 0;
  virtual void render(const tessera_band& band, const tessera_view& view, void* pixels) = 0;
  virtual void write(const tessera_band& band, const tessera_patch& patch) = 0;
};

class Simulation;

struct BatchEntry {
  Simulation* simulation = nullptr;
  double* series = nullptr;
  Outcome outcome;
  std::exception_ptr failure;
};

class Simulation {
 public:
  virtual ~Simulation() = default;

  /// Asked once, when the instance has been made.
  [[nodiscard]] virtual Outputs outputs() = 0;
  [[nodiscard]] virtual std::uint64_t memory_bytes() const = 0;
  /// See tessera_instance_info. Empty if there is only one kind.
  [[nodiscard]] virtual std::string kernels_in_use() const { return {}; }

  /// Unless `series` is null, writes a row of the scalar observables after each step.
  virtual Outcome step(std::uint64_t steps, double* series) = 0;
  virtual void render(const tessera_view& view, void* pixels) = 0;
  /// `arrays` may be null.
  virtual void reduce(double* scalars, double* arrays) = 0;
  /// A sum of tessera_hash_term over the logical state.
  virtual std::uint64_t hash() = 0;
  virtual void save(const StateStream& stream) = 0;
  virtual void load(const StateStream& stream) = 0;

  /// Needed if a parameter is live. Throw `invalid` before changing anything to refuse.
  virtual void set_live(const Values& values);
  /// Needed if a field is TESSERA_FIELD_WRITABLE.
  virtual void write(const tessera_patch& patch);
  /// Needed if the description offers bands and the instance was set up banded.
  virtual Bands& bands();
  /// Without it, the host holds all the bands.
  virtual ResidentBands& resident_bands();
  /// Called on the first of the entries, which are all of this model. Steps them in turn.
  virtual void step_together(std::span<BatchEntry> entries, std::uint64_t steps);
};

using Create = std::function<std::unique_ptr<Simulation>(Setup&)>;

struct Model {
  Description description;
  Create create;
};

/// Adds a model to the plugin. `define` runs when the host first asks for the models.
bool export_model(Model (*define)()) noexcept;

/// Lets the plugin make models from text (ext/language.h). `make` throws `invalid` for a mistake.
bool export_language(Model (*make)(std::string_view text, const std::string& file)) noexcept;

}  // namespace tessera

#define TESSERA_JOIN_TOKENS(a, b) a##b
#define TESSERA_JOIN(a, b) TESSERA_JOIN_TOKENS(a, b)

/// Exports the model that a function `tessera::Model define()` returns.
#define TESSERA_MODEL(...)                                                          \
  [[maybe_unused]] static const bool TESSERA_JOIN(tessera_exported_, __COUNTER__) = \
      ::tessera::export_model(__VA_ARGS__);
