#include "host/engine/simulation/space_time.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "host/base/names.hpp"

namespace tessera::host {
namespace {

uint64_t columns_to_keep(const InstanceInfo& info) {
  constexpr uint64_t most_columns = 4096;
  constexpr uint64_t most_bytes = uint64_t{128} << 20;
  uint64_t column_bytes = 0;
  for (const Field& field : info.fields)
    column_bytes += SpaceTime::most_rows * element_bytes(field.element);
  const uint64_t most = std::clamp<uint64_t>(most_bytes / column_bytes, 1, most_columns);
  const uint64_t cells_a_column = (info.picture_width + most - 1) / most;
  return (info.picture_width + cells_a_column - 1) / cells_a_column;
}

class RememberedLine final : public Simulation {
 public:
  explicit RememberedLine(std::unique_ptr<Simulation> line)
      : line_(std::move(line)), past_(line_->info()) {}

  // A step's row is taken as late as can be, and so after the changes of that step.
  StepOutcome step(uint64_t steps, std::vector<double>* series) override {
    if (steps == 0) return line_->step(0, series);
    if (series != nullptr) series->clear();
    StepOutcome whole;
    std::vector<double> rows;
    while (whole.steps < steps && !whole.finished && !whole.cancelled) {
      past_.record(*line_);
      const uint64_t stride = SpaceTime::stride_at(steps_done() + 1);
      const StepOutcome part =
          line_->step(std::min(steps - whole.steps, stride - steps_done() % stride),
                      series != nullptr ? &rows : nullptr);
      if (series != nullptr) series->insert(series->end(), rows.begin(), rows.end());
      whole = {whole.steps + part.steps, part.finished, part.cancelled};
    }
    return whole;
  }

  const SpaceTime* space_time() override {
    past_.record(*line_);
    return &past_;
  }

  void save(const ByteSink& sink) override {
    line_->save(sink);
    space_time()->save(sink);
  }

  void load(const ByteSource& source, uint64_t steps_done) override {
    line_->load(source, steps_done);
    past_.load(source, steps_done);
  }

  [[nodiscard]] Instance& instance() const override { return line_->instance(); }
  [[nodiscard]] uint64_t steps_done() const override { return line_->steps_done(); }
  [[nodiscard]] uint64_t slices() const override { return line_->slices(); }
  [[nodiscard]] uint64_t ranks() const override { return line_->ranks(); }
  [[nodiscard]] bool has_cheap_series() const override { return line_->has_cheap_series(); }
  [[nodiscard]] uint64_t dense_row_gap() const override { return line_->dense_row_gap(); }
  [[nodiscard]] uint64_t efficient_steps() const override { return line_->efficient_steps(); }
  void render(const View& view, void* pixels) override { line_->render(view, pixels); }
  Observation reduce(bool with_arrays) override { return line_->reduce(with_arrays); }
  uint64_t hash() override { return line_->hash(); }
  void set_live(const Values& values) override { line_->set_live(values); }
  void write(const Patch& patch) override { line_->write(patch); }

 private:
  std::unique_ptr<Simulation> line_;
  SpaceTime past_;
};

}  // namespace

uint64_t SpaceTime::stride_at(uint64_t step) { return std::bit_ceil(step / most_rows + 1); }

SpaceTime::SpaceTime(const InstanceInfo& info)
    : cells_(info.picture_width), columns_(columns_to_keep(info)) {
  for (const Field& field : info.fields) fields_.push_back({element_bytes(field.element)});
}

SpaceTime::SpaceTime(const InstanceInfo& info, Simulation& former) : SpaceTime(info) {
  resize_for(former.steps_done());
  const SpaceTime* const past = former.space_time();
  for (size_t index = 0; past != nullptr && index < fields_.size(); ++index) {
    const std::optional<size_t> old = index_of(former.info().fields, info.fields[index].name);
    if (!old || former.info().fields[*old].element != info.fields[index].element) continue;
    past->render({*old, 0, 0, cells_, rows_ * stride_, columns_, rows_}, rows_,
                 fields_[index].values.data());
  }
}

void SpaceTime::resize_for(uint64_t step) {
  stride_ = stride_at(step);
  rows_ = step / stride_ + 1;
  for (Rows& field : fields_) field.values.resize(rows_ * columns_ * field.element_bytes);
}

void SpaceTime::record(Simulation& line) {
  const uint64_t step = line.steps_done();
  if (step % stride_at(step) != 0) return;
  const bool is_full = stride_at(step) != stride_;
  for (uint64_t row = 1; is_full && 2 * row < rows_; ++row) {
    for (Rows& field : fields_) {
      const size_t bytes = columns_ * field.element_bytes;
      std::memcpy(&field.values[row * bytes], &field.values[2 * row * bytes], bytes);
    }
  }
  resize_for(step);
  for (size_t index = 0; index < fields_.size(); ++index) {
    Rows& field = fields_[index];
    line.render({index, 0, 0, cells_, 1, columns_, 1},
                &field.values[(rows_ - 1) * columns_ * field.element_bytes]);
  }
}

uint64_t SpaceTime::column_of(uint64_t cell) const { return ((cell + 1) * columns_ - 1) / cells_; }

std::pair<uint64_t, uint64_t> SpaceTime::source_of(uint64_t cell, uint64_t step) const {
  return {column_of(cell) * cells_ / columns_, row_of(step) * stride_};
}

void SpaceTime::render(const View& view, uint64_t rows, void* pixels) const {
  const Rows& field = fields_.at(view.field);
  const size_t bytes = field.element_bytes;
  std::vector<size_t> offsets(view.pixels_x);
  for (uint64_t pixel = 0; pixel < view.pixels_x; ++pixel) {
    offsets[pixel] = bytes * column_of(view.x + pixel * view.width / view.pixels_x);
  }
  auto* out = static_cast<std::byte*>(pixels);
  for (uint64_t pixel = 0; pixel < rows; ++pixel) {
    const uint64_t row = row_of(view.y + pixel * view.height / view.pixels_y);
    const std::byte* const values = &field.values[row * columns_ * bytes];
    for (const size_t offset : offsets) out = std::copy_n(values + offset, bytes, out);
  }
}

void SpaceTime::save(const ByteSink& sink) const {
  for (const Rows& field : fields_) sink(field.values);
}

void SpaceTime::load(const ByteSource& source, uint64_t step) {
  resize_for(step);
  for (Rows& field : fields_) source(field.values);
}

std::unique_ptr<Simulation> with_space_time(std::unique_ptr<Simulation> line) {
  return std::make_unique<RememberedLine>(std::move(line));
}

}  // namespace tessera::host
