#pragma once

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

/// The past of a line, for its picture: each field at every step, or once those are too many at
/// every second step, then every fourth, and so on. So it is the same however the run was divided.
class SpaceTime {
 public:
  static constexpr uint64_t most_rows = 2048;
  /// The steps from one row to the next, in a run that has come so far.
  [[nodiscard]] static uint64_t stride_at(uint64_t step);

  explicit SpaceTime(const InstanceInfo& info);
  /// The past of the `former` line, field by field of the same name and type. Others are 0.
  SpaceTime(const InstanceInfo& info, Simulation& former);

  /// Takes in the line as it is now, if this step has a row.
  void record(Simulation& line);
  /// The cell and the step whose values stand for these.
  [[nodiscard]] std::pair<uint64_t, uint64_t> source_of(uint64_t cell, uint64_t step) const;
  /// The first `rows` rows of a view whose own rows are steps.
  void render(const View& view, uint64_t rows, void* pixels) const;

  void save(const ByteSink& sink) const;
  void load(const ByteSource& source, uint64_t step);

 private:
  struct Rows {
    size_t element_bytes = 0;
    std::vector<std::byte> values;
  };

  void resize_for(uint64_t step);
  [[nodiscard]] uint64_t column_of(uint64_t cell) const;
  [[nodiscard]] uint64_t row_of(uint64_t step) const { return std::min(step / stride_, rows_ - 1); }

  uint64_t cells_;
  uint64_t columns_;
  uint64_t stride_ = 1;
  uint64_t rows_ = 0;
  std::vector<Rows> fields_;
};

/// A line that keeps its SpaceTime, which it also saves and loads with its state.
[[nodiscard]] std::unique_ptr<Simulation> with_space_time(std::unique_ptr<Simulation> line);

}  // namespace tessera::host
