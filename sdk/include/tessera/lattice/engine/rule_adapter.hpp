// A rule behind virtual calls, so that the engine proper is compiled once, not for each model.
#pragma once

#include <memory>
#include <vector>

#include "tessera/lattice/engine/mistakes.hpp"
#include "tessera/lattice/engine/queue.hpp"
#include "tessera/lattice/rule/describe.hpp"
#include "tessera/lattice/rule/prepare.hpp"

namespace tessera::lattice {

class AnyRule {
 public:
  virtual ~AnyRule() = default;
  [[nodiscard]] virtual void* data() = 0;
  /// A copy with these values.
  [[nodiscard]] virtual std::unique_ptr<AnyRule> with(const Values& values) const = 0;
  [[nodiscard]] virtual bool fits() const = 0;
  virtual void configure(const Host& host) = 0;
  virtual void prepare(Prepare& grid) = 0;
  [[nodiscard]] virtual bool finished(const Tally& totals) const = 0;
  /// Writes one word of each plane, side by side.
  virtual void start(const Pass& pass, int column, int row, std::uint32_t* words) const = 0;
  /// The faults of `update` on the first cell, which most rules that have any would show.
  [[nodiscard]] virtual std::uint32_t try_update(const Pass& pass) const = 0;
  [[nodiscard]] virtual std::vector<TotalLabel> labels() const = 0;
  /// See Simulation::kernels_in_use.
  [[nodiscard]] virtual std::string kernels_in_use() const { return {}; }
};

/// What the engine must know of a rule to step it.
struct Stepping {
  int radius = 1;          ///< of the widest stage
  int row_reach = 1;       ///< slabs that a whole step sees
  int margin = 0;          ///< slabs that measuring and deriving see beyond their own
  int between_planes = 0;  ///< of the largest cell that a stage hands on
  bool staged = false;
  bool measures_around = false;
  bool reads_totals = false;
};

struct RuleType {
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const AnyRule> prototype;
  int planes = 0;
  int cells_per_word = 1;
  Stepping stepping;
  bool has_doubles = false;
  bool can_finish = false;
  std::size_t ground_bytes = 0;
  Kernels cpu;
  Kernels cuda;
};

/// `model` is the text under which the CUDA kernels were registered.
Model make_model(const char* model, std::vector<RuleType> types);

/// The sink that only notes what `measure` calls its totals.
struct NoteLabels {
  std::vector<TotalLabel>& labels;

  [[nodiscard]] static bool wants(const TotalLabel& /*label*/) { return true; }
  template <class Term>
  void take(const TotalLabel& label, const Term& /*term*/) const {
    labels.push_back(label);
  }
};

template <class Rule>
std::vector<TotalLabel> labels_of(const Rule& rule) {
  std::vector<TotalLabel> labels;
  measure_any_cell(rule, NoteLabels{labels});
  return labels;
}

template <class Rule>
class RuleAdapter final : public AnyRule {
 public:
  explicit RuleAdapter(const Describe<Described<Rule>>& description) : description_(description) {}

  [[nodiscard]] void* data() override { return &rule_; }

  [[nodiscard]] std::unique_ptr<AnyRule> with(const Values& values) const override {
    auto copy = std::make_unique<RuleAdapter>(*this);
    description_.assign(copy->rule_, values);
    return copy;
  }

  [[nodiscard]] bool fits() const override {
    if constexpr (requires { rule_.fits(); }) return rule_.fits();
    return true;
  }

  void configure([[maybe_unused]] const Host& host) override {
    if constexpr (requires { &Rule::configure; }) rule_.configure(host);
  }

  void prepare([[maybe_unused]] Prepare& grid) override {
    if constexpr (requires { &Rule::prepare; }) rule_.prepare(grid);
  }

  [[nodiscard]] bool finished([[maybe_unused]] const Tally& totals) const override {
    if constexpr (requires { &Rule::finished; }) return rule_.finished(totals);
    return false;
  }

  void start(const Pass& pass, int column, int row, std::uint32_t* words) const override {
    const auto cell = start_word(rule_, pass, static_cast<std::uint32_t>(column), row);
    for (int plane = 0; plane < kPlanes<Rule>; ++plane) words[plane] = cell[plane];
  }

  [[nodiscard]] std::uint32_t try_update([[maybe_unused]] const Pass& pass) const override {
    std::uint32_t faults = 0;
    if constexpr (OnCells<Rule>) {
      const auto cell = to_cell<State<Rule>>(start_word(rule_, pass, 0U, 0));
      update_cell<0>(Context<Rule>{rule_, pass, faults},
                     SameCells<State<Rule>, kRadius<Rule>>{cell}, 0, 0, 0);
    }
    return faults;
  }

  [[nodiscard]] std::vector<TotalLabel> labels() const override { return labels_of(rule_); }

 private:
  const Describe<Described<Rule>>& description_;
  Rule rule_{};
};

}  // namespace tessera::lattice
