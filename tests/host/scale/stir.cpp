// A lattice in which any misplaced row changes the hash, which reaches two rows a step, and which
// fails on request. It holds the host to the rules of ext/bands.h. With STIR_VOLUME its rows are
// the planes of a volume, and `width_` counts all of a plane's cells.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "tessera/model/simulation.hpp"

namespace {

using std::int64_t;
using std::uint64_t;
using Cells = std::vector<int32_t>;

constexpr int64_t reach = 2;
#ifdef STIR_VOLUME
constexpr bool is_volume = true;
#else
constexpr bool is_volume = false;
#endif

// A whole input sets the size.
tessera::Values sized_values(tessera::Setup& setup) {
  if (const tessera_raster* input = is_volume ? setup.host.raster("cell") : nullptr) {
    for (const auto& [name, side] :
         {std::pair("width", input->width), {"height", input->height}, {"depth", input->depth}}) {
      if (setup.values.given(name) && setup.values.integer(name) != int64_t(side))
        throw tessera::invalid("the input has another ", name);
      setup.values.resolve_integer(name, int64_t(side));
    }
  }
  return setup.values;
}

struct Partial {
  uint64_t sum = 0;
  uint64_t hash = 0;
  uint64_t rows = 0;
};

class Stir final : public tessera::Simulation, tessera::Bands {
 public:
  explicit Stir(tessera::Setup& setup)
      : values_(sized_values(setup)),
        input_(is_volume ? setup.host.raster("cell") : nullptr),
        columns_(values_.integer("width")),
        width_(columns_ * (is_volume ? values_.integer("height") : 1)),
        height_(values_.integer(is_volume ? "depth" : "height")),
        wraps_(values_.boolean("wraps")),
        salt_(setup.seed * 1000 + setup.replica),
        last_step_(values_.has("lasts") ? values_.integer("lasts") + 3 * setup.replica : ~0ULL),
        doomed_(values_.integer("bad_replica") == static_cast<int64_t>(setup.replica)),
        cells_(setup.banded ? 0 : width_ * height_) {
    if (values_.integer("gain") == 13) throw tessera::invalid("13 is unlucky");
    if (values_.integer("gain") == 666 && setup.replica % 2 == 1) std::raise(SIGSEGV);
    start(whole());
  }

  tessera::Outputs outputs() override {
    std::vector<uint64_t> shape{uint64_t(height_), columns_};
    if (is_volume) shape.insert(shape.begin() + 1, width_ / columns_);
    return {shape,
            columns_,
            shape[shape.size() - 2],
            {field()},
            {{.name = "sum", .integer = true}},
            {},
            uint64_t(width_ * height_)};
  }
  static tessera::Field field() {
    return tessera::Field("cell", TESSERA_ELEMENT_I32)
        .flags(TESSERA_FIELD_WRITABLE | (is_volume ? TESSERA_FIELD_INPUT : 0))
        .missing(0);
  }
  [[nodiscard]] uint64_t memory_bytes() const override { return 2 * cells_.size() * 4; }
  tessera::Bands& bands() override { return *this; }
  void set_live(const tessera::Values& values) override { values_ = values; }

  tessera::Outcome step(uint64_t steps, double* series) override {
    uint64_t done = 0;
    for (; done < steps && step_ < last_step_; ++done) {
      if (doomed_ && step_ == 5) throw tessera::failed("this replica is doomed");
      cells_ = stepped(cells_, 0, step_++, wraps_);
      if (series != nullptr) reduce(series + done, nullptr);
    }
    return {done, step_ >= last_step_};
  }
  void render(const tessera_view& view, void* pixels) override { render(whole(), view, pixels); }
  void write(const tessera_patch& patch) override { write(whole(), patch); }
  void reduce(double* scalars, double* /*arrays*/) override { *scalars = double(totals().sum); }
  uint64_t hash() override { return totals().hash; }
  void save(const tessera::StateStream& stream) override {
    stream.write(width_);
    stream.write(step_);
    stream.write(cells_.data(), cells_.size() * 4);
  }
  void load(const tessera::StateStream& stream) override {
    stream.expect(width_, "width");
    step_ = stream.read<uint64_t>();
    stream.read(cells_.data(), cells_.size() * 4);
  }

  [[nodiscard]] tessera_band_layout layout() const override {
    return {sizeof(tessera_band_layout), wraps_, uint64_t(4 * width_), reach, sizeof(Partial),
            uint64_t(8 * width_)};
  }
  void* allocate(uint64_t bytes) override { return new char[bytes]; }
  void release(void* buffer) override { delete[] static_cast<char*>(buffer); }

  void start(const tessera_band& band) override {
    for (uint64_t cell = 0; cell < band.rows * width_; ++cell) {
      const uint64_t place = band.first_row * width_ + cell;
      data(band)[cell] = input_ != nullptr ? int32_t(input_->values[place])
                                           : value_of(tessera_hash_term(salt_, place, 0));
    }
  }

  void advance(const tessera_band_trip& trip) override {
    const int64_t first = trip.band->first_row;
    const int64_t rows = trip.band->rows;
    const int64_t halo = trip.steps * reach;
    const int64_t above = wraps_ ? halo : std::min(halo, first);
    const int64_t below = wraps_ ? halo : std::min(halo, height_ - first - rows);
    const int64_t bad_row = values_.integer("bad_row");
    if (bad_row >= first && bad_row < first + rows) throw tessera::failed("this row is doomed");
    const int64_t bytes = (above + rows + below) * layout().working_bytes_per_row;
    if ((working_ += bytes) > values_.integer("budget")) throw tessera::failed("over budget");
    // Calls that overlap then end out of order.
    std::this_thread::sleep_for(std::chrono::microseconds(tessera_hash_mix(first + step_) % 100));

    Cells cells;
    for (const auto& [from, count] : {std::pair<const void*, int64_t>(trip.above, above),
                                      {trip.band->data, rows},
                                      {trip.below, below}}) {
      const auto* begin = static_cast<const int32_t*>(from);
      cells.insert(cells.end(), begin, begin + count * width_);
    }
    for (uint64_t step = 0; step < trip.steps; ++step) {
      if (step_ + step < last_step_) cells = stepped(cells, first - above, step_ + step, false);
      measure({0, 0, trip.band->first_row, trip.band->rows, &cells[above * width_]},
              static_cast<Partial*>(trip.partials) + step);
    }
    std::memcpy(trip.result, &cells[above * width_], rows * width_ * 4);
    working_ -= bytes;
  }

  void measure(const tessera_band& band, void* partial) override {
    Partial sums{.rows = band.rows};
    for (uint64_t cell = 0; cell < band.rows * width_; ++cell) {
      sums.sum += data(band)[cell];
      sums.hash += tessera_hash_term(0, band.first_row * width_ + cell, data(band)[cell]);
    }
    *static_cast<Partial*>(partial) = sums;
  }

  void merge(void* into, const void* from, uint64_t count) const override {
    for (uint64_t word = 0; word < count * sizeof(Partial) / 8; ++word) {
      static_cast<uint64_t*>(into)[word] += static_cast<const uint64_t*>(from)[word];
    }
  }

  tessera::Outcome accept(const void* partials, uint64_t steps, double* series) override {
    const auto* sums = static_cast<const Partial*>(partials);
    if (sums->rows != uint64_t(height_)) throw tessera::failed("the sums miss or repeat rows");
    const uint64_t done = std::min(steps, last_step_ - step_);
    for (uint64_t step = 0; series != nullptr && step < done; ++step) series[step] = sums[step].sum;
    accepted_ = steps == 0 ? *sums : Partial{};  // `reduce` is owed a measured sum
    step_ += done;
    return {done, step_ >= last_step_};
  }

  void render(const tessera_band& band, const tessera_view& view, void* pixels) override {
    for (uint64_t pixel = 0; pixel < view.pixels_x * view.pixels_y * view.pixels_z; ++pixel) {
      const uint64_t row = pixel / view.pixels_x;
      const int32_t* const cell = cell_in(
          band, tessera::first_cell(view.x, view.width, view.pixels_x, pixel % view.pixels_x),
          tessera::first_cell(view.y, view.height, view.pixels_y, row % view.pixels_y),
          tessera::first_cell(view.z, view.depth, view.pixels_z, row / view.pixels_y));
      if (cell != nullptr) static_cast<int32_t*>(pixels)[pixel] = *cell;
    }
  }

  void write(const tessera_band& band, const tessera_patch& patch) override {
    const uint64_t z = values_.text("label") == "forgets z" ? 0 : patch.z;
    for (uint64_t index = 0; index < patch.width * patch.height * patch.depth; ++index) {
      const uint64_t row = index / patch.width;
      int32_t* const cell = cell_in(band, patch.x + index % patch.width,
                                    patch.y + row % patch.height, z + row / patch.height);
      const double value = patch.values[index];
      if (cell != nullptr && value == value) *cell = int32_t(value);
    }
  }

 private:
  static int32_t* data(const tessera_band& band) { return static_cast<int32_t*>(band.data); }
  static int32_t value_of(uint64_t bits) { return static_cast<int32_t>(bits % 7); }
  tessera_band whole() { return {0, 0, 0, cells_.size() / width_, cells_.data()}; }

  // Null if the band does not hold it.
  [[nodiscard]] int32_t* cell_in(const tessera_band& band, uint64_t x, uint64_t y,
                                 uint64_t z) const {
    const uint64_t row = (is_volume ? z : y) - band.first_row;
    return row < band.rows ? data(band) + row * width_ + (is_volume ? y * columns_ : 0) + x
                           : nullptr;
  }

  Partial totals() {
    if (!cells_.empty()) measure(whole(), &accepted_);
    return accepted_;
  }

  // Rows beyond `cells` count as 0, unless they join up.
  [[nodiscard]] Cells stepped(const Cells& cells, int64_t first, uint64_t step, bool joined) const {
    const int64_t rows = cells.size() / width_;
    const uint64_t gain = values_.integer("gain");
    Cells next(cells.size());
    for (int64_t y = 0; y < rows; ++y) {
      const int64_t place = ((first + y) % height_ + height_) % height_;
      for (int64_t x = 0; x < width_; ++x) {
        uint64_t bits = gain;
        for (int64_t near = y - reach; near <= y + reach; ++near) {
          const int64_t row = joined ? (near + reach * rows) % rows : near;
          bits = bits * 7 + (row >= 0 && row < rows ? cells[row * width_ + x] : 0);
        }
        next[y * width_ + x] = value_of(tessera_hash_term(step, place, bits));
      }
    }
    return next;
  }

  tessera::Values values_;
  const tessera_raster* input_;
  uint64_t columns_;
  int64_t width_;
  int64_t height_;
  bool wraps_;
  uint64_t salt_;
  uint64_t last_step_;
  bool doomed_;
  Cells cells_;
  uint64_t step_ = 0;
  Partial accepted_;
  std::atomic<int64_t> working_ = 0;
};

tessera::Model define_stir() {
  tessera::Description model;
  model.name(is_volume ? "stir-volume" : "stir", "Rows that hash their neighbours");
  model.default_steps(20);
  model.offer_bands();
  model.integer("width", 9, "Columns").range(1, 2e6);
  model.integer("height", 61, "Rows").range(1, 1e6);
  if (is_volume) model.integer("depth", 23, "Planes").range(1, 1e6);
  model.boolean("wraps", true, "The rows join up");
  model.integer("gain", 1, "Goes into every cell; 13 is refused, 666 can crash")
      .range(0, 1000)
      .live();
  model.integer("lasts", 0, "It finishes at this step plus three for each replica").optional();
  model.integer("bad_row", -1, "A band with this row fails");
  model.integer("bad_replica", -1, "This replica fails at step 5");
  model.integer("budget", int64_t{1} << 40, "Bands fail if they take more working memory");
  model.text("label", "", "Unused");
  model.add(Stir::field());
  model.add(tessera::Observable{.name = "sum", .integer = true});
  const tessera::Settings small{{"size", "64"}};
  model.benchmark({.name = "whole", .settings = small, .steps = 4});
  model.benchmark({.name = "sliced", .settings = small, .steps = 4, .memory_limit = 20000});
  model.benchmark({.name = "sweep", .steps = 4, .runs = 5, .baseline = "whole"});
  model.benchmark({.name = "command-out",
                   .settings = small,
                   .lead_steps = 2,
                   .steps = 4,
                   .writes_results = true});
  model.benchmark({.name = "command-ranks", .settings = small, .steps = 4, .ranks = 2});
  return {model, [](tessera::Setup& setup) { return std::make_unique<Stir>(setup); }};
}

}  // namespace

TESSERA_MODEL(define_stir)
