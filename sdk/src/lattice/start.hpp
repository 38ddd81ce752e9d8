// A lattice's size and its starting values, beyond what the rule's `start` gives.
#pragma once

#include <optional>
#include <vector>

#include "tessera/cpu/buffer.hpp"
#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::lattice {

class Start final : public Prepare {
 public:
  /// Reads the inputs, and runs the rule's `prepare`.
  Start(const RuleType& type, AnyRule& rule, Setup& setup);
  Start(const Start&) = delete;
  Start& operator=(const Start&) = delete;
  ~Start() = default;

  [[nodiscard]] const Geometry& geometry() const override { return geometry_; }
  [[nodiscard]] ValueAt starting(std::string_view field) const override;
  [[nodiscard]] const cpu::Buffer<std::byte>& ground_bytes() const { return ground_; }
  [[nodiscard]] Backdrop take_backdrop() { return std::move(backdrop_); }

  /// The rows that `overlay` changes lie within these.
  [[nodiscard]] std::vector<RowRange> changed_rows() const;
  /// Writes fills, inputs and single cells over the target's written rows, in main memory.
  void overlay(const Job& job) const;

 private:
  struct Source {
    const tessera_raster* input = nullptr;
    ValueAt value;
    bool awaits_check = false;  ///< row by row, as they are written
  };
  struct Dot {
    int x;
    int row;
    std::size_t field;
    double value;
  };

  Setup& setup() override { return setup_; }
  void resize(std::uint64_t width, std::uint64_t height, std::uint64_t depth,
              const std::string& source) override;
  void prefer(Boundary boundary) override;
  void backdrop(Backdrop backdrop) override { backdrop_ = std::move(backdrop); }
  [[nodiscard]] const tessera_raster* input(std::string_view field) const override;
  void fill(std::string_view field, ValueAt value) override;
  void set(std::string_view field, Point cell, double value) override;
  void* allocate_ground(std::size_t bytes_per_cell) override;

  [[nodiscard]] std::size_t index_of(std::string_view field) const;
  [[nodiscard]] bool on_line() const { return type_.plan->lattice == TESSERA_LATTICE_LINE; }
  void read_geometry();
  void check_geometry() const;
  void take_input(std::size_t field);
  void check_input(std::size_t field, RowRange rows) const;

  const RuleType& type_;
  AnyRule* rule_;  // while it prepares
  Setup& setup_;
  Geometry geometry_;
  std::optional<std::string> sized_by_;
  std::vector<Source> sources_;
  std::vector<Dot> dots_;
  Backdrop backdrop_;
  cpu::Buffer<std::byte> ground_;
};

}  // namespace tessera::lattice
