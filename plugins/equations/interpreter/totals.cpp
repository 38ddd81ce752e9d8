#include "interpreter/totals.hpp"

#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::equations {
namespace {

using Kind = Total::Kind;

template <class Sink>
using PreciseTotals = lattice::Totals<Sink, std::uint32_t, false, true>;

template <class AnyTotals, class Real>
TESSERA_RULE void take_term(AnyTotals& totals, Kind kind, const char* name, Real value, bool here) {
  if (kind == Kind::sum) totals.sum(name, value);
  if (kind == Kind::mean) totals.mean(name, value);
  if (kind == Kind::minimum) totals.minimum(name, value);
  if (kind == Kind::maximum) totals.maximum(name, value);
  if (kind == Kind::probe) totals.probe(name, here, value);
}

/// As the only total of a rule, so that the compiler knows its place. Returns whether it
/// overflowed.
template <Kind kKind, class Real>
bool add_total(const lattice::RowJob& job, const Real* values, const Real* here,
               std::uint64_t* words) {
  bool overflows = false;
  cpu::dispatch(job.isa, [&](auto /*isa*/) {
    const auto into = [&](auto sink, lattice::RowRange cells) {
      for (int cell = cells.first; cell < cells.end; ++cell) {
        PreciseTotals<decltype(sink)> totals(sink, ~0U);
        take_term(totals, kKind, "", values[cell], here[cell] != 0);
      }
    };
    lattice::Accumulator<std::uint32_t> sums;
    sums.clear();
    lattice::ToPartial partial{words - lattice::kFirstTotalWord};
    into(lattice::NoteSizes{{sums, true}}, job.counted);
    into(lattice::MakeRoom{{sums, true}}, {0, 1});
    into(lattice::Gather<std::uint32_t>{{sums, true}}, job.counted);
    into(lattice::Flush<std::uint32_t, lattice::ToPartial>{{sums, true}, partial}, {0, 1});
    overflows = sums.faults != 0;
  });
  return overflows;
}

template <class Real>
void add_totals_of(const Program& program, std::span<const lattice::TotalLabel> labels,
                   const lattice::RowJob& job, int pitch, std::uint64_t* partial) {
  const auto output = [&](int index) {
    return reinterpret_cast<const Real*>(job.out) + index * pitch;
  };
  for (const lattice::TotalLabel& label : labels) {
    const Total& total = program.totals[label.index];
    auto* add = add_total<Kind::sum, Real>;
    if (total.kind == Kind::minimum) add = add_total<Kind::minimum, Real>;
    if (total.kind == Kind::maximum) add = add_total<Kind::maximum, Real>;
    if (total.kind == Kind::probe) add = add_total<Kind::probe, Real>;
    if (add(job, output(total.value), output(std::max(total.here, 0)), partial + label.word))
      partial[lattice::kFaultWord] |= 1U << label.index;
  }
}

}  // namespace

std::vector<lattice::TotalLabel> labels_of(const Program& program) {
  std::vector<lattice::TotalLabel> labels;
  lattice::NoteLabels sink{labels};
  PreciseTotals<lattice::NoteLabels> totals(sink, ~0U);
  for (const Total& total : program.totals) {
    if (program.is_double) take_term(totals, total.kind, total.wording.c_str(), 0.0, true);
    if (!program.is_double) take_term(totals, total.kind, total.wording.c_str(), 0.0F, true);
  }
  return labels;
}

void add_totals(const Program& program, std::span<const lattice::TotalLabel> labels,
                const lattice::RowJob& job, int pitch, std::uint64_t* partial) {
  if (job.counted.count() == 0) return;
  (program.is_double ? add_totals_of<double> : add_totals_of<float>)(program, labels, job, pitch,
                                                                     partial);
}

}  // namespace tessera::equations
