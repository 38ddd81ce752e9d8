#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "host/engine/simulation/simulation.hpp"

namespace tessera::host {

using Bytes = std::vector<std::byte>;

/// What --mean-field asks for: "FIELD", or "FIELD=A,B" for the share of replicas in which a cell
/// has one of these categories or values.
struct FieldQuery {
  std::string field;
  std::vector<std::string> among;

  [[nodiscard]] static FieldQuery parse(std::string_view text, const ModelDescriptor& model);
  /// Refuses a field or category that the instance lacks.
  void check(const InstanceInfo& info) const;
  /// For files and datasets: "state_fire_ash".
  [[nodiscard]] std::string name() const;
};

/// A run's final field, or for a share its cells as 0 or 1, in deflated strips.
struct FieldSample {
  tessera_element element = TESSERA_ELEMENT_U8;
  double missing = NAN;
  std::vector<uint64_t> strip_cells;
  std::vector<Bytes> strips;
};

[[nodiscard]] FieldSample sample_field(Simulation& simulation, const FieldQuery& query);

/// The weighted per-cell mean of samples, over those in which the cell has a value.
class FieldMean {
 public:
  void add(const FieldSample& sample, double weight);
  /// NaN where no sample had a value.
  [[nodiscard]] std::vector<double> means() &&;

 private:
  std::vector<double> sums_;
  std::vector<double> weights_;
};

}  // namespace tessera::host
