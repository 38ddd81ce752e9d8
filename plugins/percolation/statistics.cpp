#include "statistics.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace percolation {
namespace {

struct Moments {
  long double sum;
  long double squares;
  double scale = 1;  ///< the sums are of the quantity times this
};

long double from_digits(const std::uint64_t* digits, int count) {
  long double number = 0;
  for (int digit = count - 1; digit >= 0; --digit) number = number * 0x1p32L + digits[digit];
  return number;
}

Moments moments_of(const Sums& sums, Sums::Word quantity, double scale = 1) {
  const std::uint64_t* digits = sums.words + quantity;
  return {from_digits(digits, Sums::kSumDigits),
          from_digits(digits + Sums::kSumDigits, Sums::kSquareDigits), scale};
}

double standard_error(const Moments& moments, long double samples) {
  constexpr long double kRounding = 0x1p-60L;
  if (samples < 2) return 0;
  const long double spread = moments.squares - moments.sum * moments.sum / samples;
  if (spread <= moments.squares * kRounding) return 0;
  return std::sqrt(static_cast<double>(spread / (samples * (samples - 1)))) / moments.scale;
}

int bins_of(const Lattice& lattice) { return Histogram::bin_of(lattice.sites()) + 1; }

}  // namespace

std::vector<tessera::Observable> observables(const Lattice& lattice) {
  const std::pair<std::string, const char*> means[] = {
      {"r_right", "Share of samples in which a cluster spans, or wraps, from left to right"},
      {"r_down", "Share of samples in which a cluster spans, or wraps, from top to bottom"},
      {"r_back", "Share of samples in which a cluster spans, or wraps, from front to back"},
      {"r_or", "Share of samples spanned in any direction"},
      {"r_and", "Share of samples spanned in every direction"},
      {"r_avg", "Mean of r_right, r_down and, in a volume, r_back"},
      {"clusters", "Mean number of clusters in a sample"},
      {"largest", "Mean number of sites in the largest cluster"},
      {"mean_size", "Mean of sum(s^2) / sum(s) over a sample's clusters, without the largest"}};
  std::vector<tessera::Observable> all;
  for (const auto& [name, help] : means) {
    if (name == "r_back" && !lattice.cubic()) continue;
    all.push_back({name, help});
    all.push_back({name + "_stderr", "Standard error of " + name});
  }
  all.push_back({"samples_done", "Samples that the means are taken over", "", true});

  tessera::Observable& histogram = all.emplace_back();
  histogram.name = "size_histogram";
  histogram.help = "Mean number of clusters in a sample with 1, 2-3, 4-7, ... sites";
  histogram.length = bins_of(lattice);
  for (int edge = 0; edge <= bins_of(lattice); ++edge) {
    histogram.bin_edges.push_back(std::ldexp(1.0, edge));
  }
  return all;
}

void write_scalars(const Lattice& lattice, const Sums& sums, double* scalars) {
  const long double samples = sums.words[Sums::kSamples];
  const long double right = sums.words[Sums::kRight];
  const long double down = sums.words[Sums::kDown];
  const long double back = sums.words[Sums::kBack];
  const long double spans = right + down + back;
  const long double pairs = sums.words[Sums::kRightAndDown] + sums.words[Sums::kPairsWithBack];
  const long double any = spans - pairs + sums.words[Sums::kAllThree];
  const long double every = sums.words[lattice.cubic() ? Sums::kAllThree : Sums::kRightAndDown];
  const auto write = [&](const Moments& moments) {
    *scalars++ = static_cast<double>(moments.sum / std::max(samples, 1.0L)) / moments.scale;
    *scalars++ = standard_error(moments, samples);
  };
  write({right, right});
  write({down, down});
  if (lattice.cubic()) write({back, back});
  write({any, any});
  write({every, every});
  write({spans, spans + 2 * pairs, lattice.cubic() ? 3.0 : 2.0});
  write(moments_of(sums, Sums::kClusters));
  write(moments_of(sums, Sums::kLargest));
  write(moments_of(sums, Sums::kMeanSize, mean_size_scale(lattice)));
  *scalars = static_cast<double>(samples);
}

void write_histogram(const Lattice& lattice, const Sums& sums, const Histogram& histogram,
                     double* bins) {
  const double samples = std::max(static_cast<double>(sums.words[Sums::kSamples]), 1.0);
  for (int bin = 0; bin < bins_of(lattice); ++bin) {
    bins[bin] = static_cast<double>(histogram.counts[bin]) / samples;
  }
}

}  // namespace percolation
