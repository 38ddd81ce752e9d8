// Cuts steps into batches for a back end, and keeps the state: sums over the samples so far.
#include "simulation.hpp"

#include <algorithm>
#include <utility>

#include "engine.hpp"
#include "input.hpp"
#include "labels.hpp"
#include "statistics.hpp"
#include "tessera/model/device_fields.hpp"

namespace percolation {
namespace {

constexpr std::uint64_t kStateVersion = 1;
constexpr std::uint64_t kPeriodicCode = 100;  ///< added to the number of a checkpoint's lattice
constexpr std::uint64_t kMostRowsPerBatch = 1U << 14;

struct State {
  std::uint64_t next_sample = 0;
  std::uint64_t summed_chance = 0;  ///< chance_code of the samples in the sums
  Sums sums;
  Histogram histogram;

  /// Its words in the order of hashes and checkpoints.
  std::vector<std::uint64_t*> words(const Lattice& lattice) {
    std::vector<std::uint64_t*> all = {&next_sample, &summed_chance};
    const int summed = lattice.cubic() ? Sums::kWords : Sums::kFlatWords;
    for (std::uint64_t& word : std::span(sums.words, summed)) all.push_back(&word);
    for (std::uint64_t& count : histogram.counts) all.push_back(&count);
    return all;
  }
};

std::uint64_t chance_code(const tessera::Chance& chance) {
  return chance.certain() ? std::uint64_t{1} << 32 : chance.threshold();
}

std::unique_ptr<Engine> make_engine(const tessera::Setup& setup, const Input& input) {
#ifdef TESSERA_HAS_CUDA
  if (setup.backend == TESSERA_BACKEND_CUDA) {
    return make_cuda_engine(setup, input.lattice, input.planes);
  }
#endif
  return make_cpu_engine(setup, input.lattice);
}

class Percolation final : public tessera::Simulation, public tessera::DeviceFields {
 public:
  explicit Percolation(tessera::Setup& setup)
      : host_(setup.host),
        input_(read_input(setup)),
        sampler_{input_.lattice, setup.values.real("p"), setup.key(),
                 has_picture() ? input_.planes.data() : nullptr},
        samples_(setup.values.integer("samples")),
        engine_(make_engine(setup, input_)) {
    if (has_picture() && !engine_->measure(sampler_, {}, {&state_.sums, 1}, state_.histogram)) {
      throw tessera::Error(TESSERA_CANCELLED, "cancelled");
    }
  }

  tessera::Outputs outputs() override {
    std::vector<std::uint64_t> shape = {lattice().height, lattice().width};
    if (lattice().cubic()) shape.insert(shape.begin(), lattice().depth);
    return {.shape = shape,
            .picture_width = lattice().width,
            .picture_height = lattice().height,
            .fields = fields(lattice()),
            .observables = observables(lattice()),
            .updates_per_step = lattice().sites() * (has_picture() ? 1 : samples_)};
  }

  [[nodiscard]] std::uint64_t memory_bytes() const override { return engine_->memory_bytes(); }

  tessera::Outcome step(std::uint64_t steps, double* series) override {
    if (has_picture()) return {0, true};
    std::uint64_t at_once = std::max<std::uint64_t>(engine_->batch_samples() / samples_, 1);
    if (series != nullptr) at_once = std::min(at_once, kMostRowsPerBatch);
    std::uint64_t done = 0;
    while (done < steps) {
      const std::uint64_t count = std::min(at_once, steps - done);
      if (!take_steps(count, series == nullptr ? nullptr : series + done * scalars())) break;
      done += count;
    }
    return {done, false};
  }

  void render(const tessera_view& view, void* pixels) override {
    if (shown_ == Shown::nothing) {
      engine_->draw(sampler_, std::max<std::uint64_t>(state_.next_sample, 1) - 1);
      shown_ = Shown::planes;
    }
    if (shown_ == Shown::planes && shows_labels(view.field)) {
      engine_->label();
      shown_ = Shown::labels;
    }
    engine_->render(view, pixels);
  }

  void reduce(double* scalars, double* arrays) override {
    write_scalars(lattice(), state_.sums, scalars);
    if (arrays != nullptr) write_histogram(lattice(), state_.sums, state_.histogram, arrays);
  }

  std::uint64_t hash() override {
    std::uint64_t sum = 0;
    std::uint64_t index = 0;
    for (const std::uint64_t* word : state_.words(lattice())) {
      sum += tessera_hash_term(0, index++, *word);
    }
    index = 0;
    for (const std::uint32_t word : input_.planes) sum += tessera_hash_term(1, index++, word);
    return sum;
  }

  void save(const tessera::StateStream& stream) override {
    for (const auto& [name, value] : header()) stream.write(value);
    for (const std::uint64_t* word : state_.words(lattice())) stream.write(*word);
  }

  void load(const tessera::StateStream& stream) override {
    for (const auto& [name, value] : header()) stream.expect(value, name);
    State loaded;
    for (std::uint64_t* word : loaded.words(lattice())) *word = stream.read<std::uint64_t>();
    state_ = loaded;
    shown_ = Shown::nothing;
  }

  void set_live(const tessera::Values& values) override {
    sampler_.chance = values.real("p");
    samples_ = values.integer("samples");
    shown_ = Shown::nothing;
  }

 private:
  enum class Shown { nothing, planes, labels };

  [[nodiscard]] const Lattice& lattice() const { return input_.lattice; }
  [[nodiscard]] bool has_picture() const { return !input_.planes.empty(); }
  [[nodiscard]] std::uint64_t scalars() const { return scalar_count(lattice()); }

  [[nodiscard]] std::vector<std::pair<const char*, std::uint64_t>> header() const {
    std::vector<std::pair<const char*, std::uint64_t>> all = {
        {"version", kStateVersion},
        {"width", lattice().width},
        {"height", lattice().height},
        {"lattice",
         static_cast<std::uint64_t>(lattice().shape) + (lattice().periodic ? kPeriodicCode : 0)},
        {"kind", lattice().bonds}};
    if (lattice().cubic()) all.emplace_back("depth", lattice().depth);
    return all;
  }

  /// Steps that fit in one batch, or one step of several batches. Takes all of them or none.
  bool take_steps(std::uint64_t steps, double* series) {
    std::vector<Sums> rows(series == nullptr ? 1 : steps);
    Histogram histogram;
    const std::uint64_t end = state_.next_sample + steps * samples_;
    for (std::uint64_t first = state_.next_sample; first < end;) {
      const std::uint64_t count = std::min(engine_->batch_samples(), end - first);
      if (host_.cancelled()) return false;
      if (!engine_->measure(sampler_, {first, count, count / rows.size()}, rows, histogram)) {
        return false;
      }
      first += count;
    }

    // A mean over different values of p would mean nothing.
    const std::uint64_t chance = chance_code(sampler_.chance);
    if (chance != state_.summed_chance) state_ = {.summed_chance = chance};
    state_.next_sample = end;
    state_.histogram.add(histogram);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      state_.sums.add(rows[row]);
      if (series != nullptr) write_scalars(lattice(), state_.sums, series + row * scalars());
    }
    shown_ = Shown::nothing;
    return true;
  }

  tessera::Host host_;
  Input input_;
  Sampler sampler_;
  std::uint64_t samples_;
  std::unique_ptr<Engine> engine_;
  State state_;
  Shown shown_ = Shown::nothing;
};

}  // namespace

std::vector<tessera::Field> fields(const Lattice& lattice) {
  using tessera::Field;
  return {
      Field("sites", TESSERA_ELEMENT_U8, "The occupied sites of the latest sample")
          .categories({{"empty", 0x101418}, {"occupied", 0xE8E4D8}})
          .flags(TESSERA_FIELD_INPUT),
      Field("clusters", TESSERA_ELEMENT_I64,
            "0 where empty, otherwise 1 + the cluster's smallest row-major index")
          .flags(TESSERA_FIELD_LABELS),
      Field("bonds", TESSERA_ELEMENT_U8, "A site's open bonds: the sum of " + bond_codes(lattice))
          .range(0, (1 << lattice.directions()) - 1)
          .flags(TESSERA_FIELD_INPUT | (lattice.bonds ? 0 : TESSERA_FIELD_DISPLAY_ONLY)),
      Field("spanning", TESSERA_ELEMENT_I64,
            "As clusters, but negative where the cluster joins opposite sides, or wraps")
          .flags(TESSERA_FIELD_LABELS | TESSERA_FIELD_SHOWN | TESSERA_FIELD_DISPLAY_ONLY)};
}

std::unique_ptr<tessera::Simulation> make_simulation(tessera::Setup& setup) {
  return std::make_unique<Percolation>(setup);
}

}  // namespace percolation
