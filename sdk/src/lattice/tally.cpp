#include "tessera/lattice/rule/tally.hpp"

#include <cmath>

#include "tessera/error.hpp"

namespace tessera {

using Kind = lattice::TotalLabel::Kind;
using lattice::TotalForm;

/// The share of a sum that rounding may take without a warning.
constexpr double kHarmlessRounding = 1e-3;

void lattice::merge_partials(std::uint64_t* into, const std::uint64_t* from, std::uint64_t count,
                             const PartialFormat& format) {
  for (std::uint64_t partial = 0; partial < count; ++partial) {
    for (int word = 0; word < format.words + format.bins; ++word, ++into, ++from)
      *into = merged(format.merge_of(word), *into, *from);
  }
}

Tally::Tally(std::span<const lattice::TotalLabel> labels, double cells)
    : labels_(labels), cells_(cells), totals_(labels.size()) {}

std::size_t Tally::index_of(std::string_view name) const {
  for (std::size_t total = 0; total < labels_.size(); ++total) {
    if (labels_[total].name == name) return total;
  }
  throw failed("the model reads a total '", name, "' that its measure() does not take");
}

bool Tally::is_tally(std::size_t total) const { return labels_[total].kind == Kind::tally; }

double Tally::number(std::size_t total, Sum sum) const {
  const lattice::TotalLabel& label = labels_[total];
  if (label.keyed()) return value_of_key(label, static_cast<std::uint64_t>(sum));
  if (label.binned()) {
    const auto value = std::bit_cast<double>(static_cast<std::uint64_t>(sum));
    return label.kind == Kind::mean ? value / cells_ : value;
  }
  const bool small = sum == static_cast<std::int64_t>(sum);  // converts much faster
  double value =
      small ? static_cast<double>(static_cast<std::int64_t>(sum)) : static_cast<double>(sum);
  if (label.real()) value *= lattice::two_to_the<double>(-label.fraction_bits);
  return label.kind == Kind::mean ? value / cells_ : value;
}

double Tally::now(std::size_t total) const {
  const lattice::TotalLabel& label = labels_[total];
  if (!knows_all() && !is_tally(total)) {
    throw failed("finished() reads '", label.name, "', so measure() must take it with tally()");
  }
  if (label.kind == Kind::probe && totals_[total].now == 0)
    throw failed("the probe '", label.name, "' is at no cell of this grid");
  if ((faults_ >> total & 1U) != 0) {
    if (label.binned())
      throw failed("at step ", step_, " a cell's share of '", label.name, "' is infinite or NaN");
    throw failed("at step ", step_, " a cell's value is NaN or beyond ±",
                 std::ldexp(1.0, lattice::kTermBits - label.fraction_bits), ", too large to add up",
                 *label.name != '\0' ? text(" in '", label.name, "'") : "",
                 ". Either the run is diverging, or measure() should ask for fewer fraction bits");
  }
  return number(total, totals_[total].now);
}

double Tally::at_start(std::string_view name) const {
  const std::size_t total = index_of(name);
  return number(total, totals_[total].at_start);
}

double Tally::ever(std::string_view name) const {
  const std::size_t total = index_of(name);
  if (!is_tally(total)) throw failed("ever('", name, "') needs measure() to take it with tally()");
  return number(total, totals_[total].ever);
}

Tally::Sum Tally::sum_in(const std::uint64_t* partial, std::size_t total) const {
  const lattice::TotalLabel& label = labels_[total];
  const std::uint64_t* const words = partial + label.word;
  if (label.binned()) return std::bit_cast<std::uint64_t>(value_of_bins(label, words));
  if (label.words() == 1) return words[0];
  return Sum{static_cast<std::int64_t>(words[0])} +
         Sum{static_cast<std::int64_t>(words[1])} * (Sum{1} << 32);
}

void Tally::stepped(const std::uint64_t* partial, bool complete) {
  ++step_;
  faults_ = partial[lattice::kFaultWord];
  for (std::size_t total = 0; total < totals_.size(); ++total) {
    if (!complete && !is_tally(total)) continue;
    totals_[total].now = sum_in(partial, total);
    if (is_tally(total)) totals_[total].ever += totals_[total].now;
  }
  known_ = complete ? Known::all : Known::tallies;
}

void Tally::skip(std::uint64_t steps) {
  step_ += steps;
  if (steps > 0 && !totals_.empty()) known_ = Known::tallies;
}

bool Tally::is_coarse(std::size_t total) const {
  return labels_[total].form == TotalForm::fixed &&
         std::abs(static_cast<double>(totals_[total].now)) * kHarmlessRounding < cells_;
}

bool Tally::is_spoilt(std::size_t total, const std::uint64_t* partial) const {
  if (!is_coarse(total)) return false;
  const auto dropped = static_cast<std::int64_t>(partial[labels_[total].word + 2]);
  return std::abs(std::ldexp(static_cast<double>(dropped), -lattice::kDroppedBits)) >
         std::abs(static_cast<double>(totals_[total].now)) * kHarmlessRounding;
}

void Tally::set_clock(const lattice::Clock& clock, double dt) {
  clock_ = clock.dt == dt ? clock : lattice::Clock{clock.at(step_), step_, dt};
}

void Tally::measured(const std::uint64_t* partial) {
  faults_ = partial[lattice::kFaultWord];
  for (std::size_t total = 0; total < totals_.size(); ++total) {
    History& history = totals_[total];
    const Sum sum = sum_in(partial, total);
    if (is_tally(total)) history.ever += sum - history.now;
    if (!started_) history.at_start = sum;
    history.now = sum;
  }
  started_ = true;
  known_ = Known::all;
}

void Tally::save(const StateStream& stream) const {
  stream.write(step_);
  for (std::size_t total = 0; total < totals_.size(); ++total) {
    // The next `measured` adds this step's share again, so the bytes depend on the state alone.
    const History& history = totals_[total];
    stream.write(history.at_start);
    stream.write(is_tally(total) ? history.ever - history.now : 0);
  }
}

void Tally::load(const StateStream& stream) {
  step_ = stream.read<std::uint64_t>();
  for (History& history : totals_) {
    history.now = 0;
    history.at_start = stream.read<Sum>();
    history.ever = stream.read<Sum>();
  }
  started_ = true;
  forget();
}

}  // namespace tessera
