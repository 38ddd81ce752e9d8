#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/formats/rasters/raster.hpp"

namespace tessera::host {

/// Makes 0 and 1 of a raster's values, as an input's threshold, label and mask ask.
class Cut {
 public:
  /// Options that make no sense are bad input.
  explicit Cut(const InputFile& input);

  /// Whether the user has named the values, which are then those of the file, unscaled.
  [[nodiscard]] bool is_by_value() const { return threshold_ || !labels_.empty(); }
  /// Without such values, it parts a picture at middle grey. False if this is none.
  bool fit_to(const Raster& raster);

  /// No data stays so.
  [[nodiscard]] double operator()(double value) const;
  /// Says what it makes of the raster.
  [[nodiscard]] Remarks remarks_on(const Raster& raster) const;

 private:
  std::optional<double> threshold_;
  std::vector<double> labels_;
  bool is_inverted_ = false;
};

}  // namespace tessera::host
