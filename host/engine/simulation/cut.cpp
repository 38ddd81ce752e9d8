#include "host/engine/simulation/cut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/formats/rasters/decoding.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

/// The one value beside 0, as in a segmented scan, whatever its samples could hold.
std::optional<double> only_level(const Raster& raster) {
  double level = 0;
  bool has_zero = false;
  for (const double value : raster.values) {
    has_zero = has_zero || value == 0;
    if (value == 0 || value == level || std::isnan(value)) continue;
    if (level != 0 || value < 0) return std::nullopt;
    level = value;
  }
  return has_zero ? std::optional(level > 0 ? level : 1) : std::nullopt;
}

// A file of floats holds 0.7 as a little less.
bool is_same_level(double value, double typed) {
  return value == typed || value == as_float(typed);
}

}  // namespace

Cut::Cut(const InputFile& input) {
  const std::string mask = lower_case(trim(input.mask));
  if (!mask.empty() && mask != "white" && mask != "black")
    throw input.bad_option("mask", input.mask, "black or white");
  is_inverted_ = mask == "black";
  if (!input.threshold.empty()) {
    threshold_ = parse_number(trim(input.threshold));
    if (!threshold_ || !std::isfinite(*threshold_))
      throw input.bad_option("threshold", input.threshold, "a number");
  }
  for (const std::string& part : option_parts(input.label)) {
    labels_.push_back(parse_number(part).value_or(std::nan("")));
    if (!std::isfinite(labels_.back()))
      throw input.bad_option("label", input.label, "a number, or several joined by commas");
  }
  if (threshold_ && !labels_.empty())
    throw bad_input(
        fmt::format("the input '{}' takes a threshold or a label, not both", input.field));
}

bool Cut::fit_to(const Raster& raster) {
  if (is_by_value()) return true;
  const std::optional<double> level = raster.is_pattern ? std::nullopt : only_level(raster);
  if (level || raster.white > 0) threshold_ = level.value_or(raster.white) / 2;
  return threshold_.has_value();
}

double Cut::operator()(double value) const {
  if (std::isnan(value)) return value;
  const bool is_meant =
      threshold_
          ? value > *threshold_ || is_same_level(value, *threshold_)
          : std::ranges::any_of(labels_, [=](double each) { return is_same_level(value, each); });
  return is_meant != is_inverted_ ? 1 : 0;
}

Remarks Cut::remarks_on(const Raster& raster) const {
  std::vector<std::string> labels(labels_.size());
  std::ranges::transform(labels_, labels.begin(), format_number);
  const std::string which = threshold_ ? fmt::format("{} {}", is_inverted_ ? "below" : "at least",
                                                     format_number(*threshold_))
                                       : (is_inverted_ ? "not " : "") + join(labels, " or ");
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  uint64_t ones = 0;
  for (const double value : raster.values) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
    if ((*this)(value) == 1) ++ones;
  }
  if (ones > 0 && ones < raster.values.size())
    return {{fmt::format("took the {} whose value is {} as 1, and the rest as 0",
                         counted(ones, "cell"), which)}};
  return {
      .warnings = {fmt::format("{} value is {}; they run from {} to {}", ones == 0 ? "no" : "every",
                               which, format_number(least), format_number(most))}};
}

}  // namespace tessera::host
