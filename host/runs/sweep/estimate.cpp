#include "host/runs/sweep/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// Linear between the sorted values, from the nearer one, as NumPy does it.
double quantile_of(const std::vector<double>& sorted, double per_cent) {
  if (sorted.empty()) return NAN;
  const double place = static_cast<double>(sorted.size() - 1) * (per_cent / 100);
  const auto below = static_cast<size_t>(place);
  const double share = place - static_cast<double>(below);
  const double low = sorted[below];
  if (share == 0 || low == sorted[below + 1]) return low;
  const double high = sorted[below + 1];
  if (std::isinf(low) || std::isinf(high)) return low + high;
  return share < 0.5 ? low + (high - low) * share : high - (high - low) * (1 - share);
}

}  // namespace

std::pair<double, double> Estimate::band() const {
  if (quantiles.size() < 2) return {mean - error, mean + error};
  return {std::ranges::min(quantiles), std::ranges::max(quantiles)};
}

void ReplicaSample::add(double value) {
  if (std::isnan(value)) return;
  moments_.add(value);
  sum_ += value;
  if (!quantiles_->empty()) values_.push_back(value);
}

Estimate ReplicaSample::estimate() {
  Estimate result;
  if (count() > 0) result = {static_cast<double>(sum_ / count()), moments_.standard_error()};
  std::ranges::sort(values_);
  for (const double per_cent : *quantiles_)
    result.quantiles.push_back(quantile_of(values_, per_cent));
  return result;
}

void check_quantiles(const std::vector<double>& quantiles) {
  for (const double per_cent : quantiles) {
    const std::string text = format_number(per_cent);
    if (std::isnan(per_cent) || per_cent < 0 || per_cent > 100)
      throw bad_input(fmt::format("a quantile is a percentage from 0 to 100, not {}", text));
    if (std::ranges::count(quantiles, per_cent) > 1)
      throw bad_input(fmt::format("the quantile {} is given twice", text));
  }
}

}  // namespace tessera::host
