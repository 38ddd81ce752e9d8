// What a rule's `describe` is given.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tessera/lattice/engine/plan.hpp"
#include "tessera/lattice/engine/traits.hpp"
#include "tessera/model/binding.hpp"

namespace tessera {

/// One cell of a grid in main memory, for a field that is written in a way of its own.
class CellWriter {
 public:
  CellWriter(std::uint32_t* row, std::size_t pitch, std::uint64_t x, std::uint64_t step)
      : row_(row), pitch_(pitch), x_(x), step_(step) {}

  /// Steps done so far: 0 for an input.
  [[nodiscard]] std::uint64_t step() const { return step_; }

  /// On bit planes: writes the digits of `number` to `planes` planes from `first` on.
  void set_planes(int first, int planes, std::uint32_t number) const;
  /// On cells: writes the bits of the member with this index. A double counts as two.
  void set_member(int index, std::uint32_t bits) const { row_[index * pitch_ + x_] = bits; }

  /// On cells: the whole cell.
  template <class Cell>
  [[nodiscard]] Cell get() const {
    lattice::CellWords<Cell> words;
    for (int index = 0; index < words.kCount; ++index) words[index] = row_[index * pitch_ + x_];
    return lattice::to_cell<Cell>(words);
  }
  template <class Cell>
  void set(const Cell& cell) const {
    const auto words = lattice::to_words(cell);
    for (int index = 0; index < words.kCount; ++index) set_member(index, words[index]);
  }

 private:
  std::uint32_t* row_;
  std::size_t pitch_;
  std::uint64_t x_;
  std::uint64_t step_;
};

template <class Rule>
class LatticeField {
  using Pooling = lattice::FieldLayout::Pooling;

 public:
  LatticeField(lattice::Plan& plan, lattice::FieldPlan& field) : plan_(plan), field_(field) {}

  // As in Field.
  LatticeField& help(std::string text) { return after(field_.field->help(std::move(text))); }
  LatticeField& unit(std::string text) { return after(field_.field->unit(std::move(text))); }
  LatticeField& palette(std::string name) { return after(field_.field->palette(std::move(name))); }
  LatticeField& range(double low, double high) { return after(field_.field->range(low, high)); }
  LatticeField& missing(double value) { return after(field_.field->missing(value)); }
  LatticeField& categories(std::vector<Category> all) {
    return after(field_.field->categories(std::move(all)));
  }
  /// The picture shows this field, not the first.
  LatticeField& shown() { return after(field_.field->flags(TESSERA_FIELD_SHOWN)); }
  /// It is drawn over the field that is shown, wherever it is not 0.
  LatticeField& overlay() { return after(field_.field->overlay()); }
  /// It is a vector's component along x (axis 0), y (1) or z (2).
  LatticeField& component_of(std::string vector, std::uint32_t axis) {
    return after(field_.field->component_of(std::move(vector), axis));
  }
  /// It can be neither given as an input nor painted.
  LatticeField& read_only() {
    return after(field_.field->flags(0, TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE));
  }

  /// Zoomed out, a pixel shows this integer if any of its cells holds it.
  LatticeField& on_top(std::uint32_t value) {
    field_.layout.top_value = value;
    return after(field_.layout.pooling = Pooling::on_top);
  }
  /// Zoomed out, a pixel shows the largest of its cells, not the first.
  LatticeField& show_peaks() { return after(field_.layout.pooling = Pooling::largest); }

  /// For a rule without `measure`: the observable mean_NAME, or total_NAME.
  LatticeField& observe_mean() { return observe(true); }
  LatticeField& observe_total() { return observe(false); }

  /// How a value from an input or a brush changes a cell, if it takes more than storing it.
  LatticeField& written_by(std::function<void(const Rule&, const CellWriter&, double)> write) {
    return after(field_.write = [write](const void* rule, const CellWriter& cell, double value) {
      write(*static_cast<const Rule*>(rule), cell, value);
    });
  }

 private:
  template <class Result>
  LatticeField& after(const Result& /*result*/) {
    return *this;
  }

  LatticeField& observe(bool mean) {
    plan_.observe_member(field_, mean);
    return *this;
  }

  lattice::Plan& plan_;
  lattice::FieldPlan& field_;
};

template <class Rule>
class Describe : public RuleDescription<Rule> {
  using Layout = lattice::FieldLayout;

 public:
  explicit Describe(const std::vector<lattice::TotalLabel>& labels) : plan_(this, labels) {}
  Describe(const Describe&) = delete;
  Describe& operator=(const Describe&) = delete;

  /// A member of the cell, or of the rule's Derived.
  template <class Member, class Cell>
  LatticeField<Rule> field(Member Cell::*member, std::string name, std::string help = "") {
    static_assert(!std::is_same_v<Cell, Rule>,
                  "Tessera: a field is a member of Cell, as in &Cell::u; a member of the model "
                  "itself is a parameter");
    const Cell cell{};
    const auto offset =
        reinterpret_cast<const char*>(&(cell.*member)) - reinterpret_cast<const char*>(&cell);
    Layout layout{Layout::Kind::integer, lattice::plane_at<Cell>(offset), 1, TESSERA_ELEMENT_I32};
    if constexpr (std::is_same_v<Member, double>) {
      layout = {Layout::Kind::double_real, layout.plane, 2, TESSERA_ELEMENT_F64};
    } else if constexpr (std::is_floating_point_v<Member>) {
      layout = {Layout::Kind::real, layout.plane};
    } else if constexpr (std::is_unsigned_v<Member>) {
      layout = {Layout::Kind::natural, layout.plane, 1, TESSERA_ELEMENT_I64};
    }
    lattice::FieldPlan& added = plan_.add_field(std::move(name), std::move(help), layout);
    added.member = lattice::member_at<Cell>(offset);
    if constexpr (requires { requires std::is_same_v<Cell, typename Rule::Derived>; })
      added.derived = !std::is_base_of_v<Cell, typename Rule::Cell>;
    LatticeField<Rule> result(plan_, added);
    return added.derived ? result.read_only() : result;
  }

  /// On bit planes: the number whose digits are `planes` planes from `first` on.
  LatticeField<Rule> field(int first, int planes, std::string name, std::string help = "") {
    const tessera_element element = planes <= 8 ? TESSERA_ELEMENT_U8 : TESSERA_ELEMENT_I32;
    return {plan_, plan_.add_field(std::move(name), std::move(help),
                                   {Layout::Kind::digits, first, planes, element})};
  }

  /// On bit planes: 1 where that number is not zero.
  LatticeField<Rule> flag(int first, int planes, std::string name, std::string help = "") {
    return {plan_, plan_.add_field(std::move(name), std::move(help),
                                   {Layout::Kind::any_digit, first, planes, TESSERA_ELEMENT_U8})};
  }

  /// A field of reals that never changes, such as terrain: an input, or what `prepare` fills in.
  LatticeField<Rule> layer(std::string name, std::string help = "") {
    lattice::FieldPlan& added = plan_.add_field(std::move(name), std::move(help), {});
    added.layer = true;
    added.field->flags(0, TESSERA_FIELD_WRITABLE);
    return {plan_, added};
  }

  /// Gives help to one of `measure`'s totals, and its place among the observables.
  Observable& observable(const std::string& name, std::string help) {
    return plan_.observe_total(name, std::move(help));
  }

  /// An observable that is worked out from the totals.
  Observable& observable(std::string name, std::string help,
                         std::function<double(const Rule&, const Tally&)> formula) {
    Observable& added = this->add(Observable{std::move(name), std::move(help)});
    plan_.observables.push_back({&added, [formula](const void* rule, const Tally& totals) {
                                   return formula(*static_cast<const Rule*>(rule), totals);
                                 }});
    return added;
  }

  /// A histogram of bursts, such as avalanches: the sums of a tally over each unbroken run of steps
  /// at which it is not zero. Bin i is from edges[i] up to, but without, edges[i + 1].
  Observable& bursts(std::string name, std::string help, const std::string& tally,
                     std::vector<double> edges) {
    return plan_.observe_bursts(std::move(name), std::move(help), tally, std::move(edges));
  }

  /// The first is the default. By default all but `given` are offered.
  void boundaries(std::vector<Boundary> offered) { plan_.boundaries = std::move(offered); }
  /// One for each side, in place of the parameter `boundary`.
  void sides(const lattice::Sides& each) {
    sides([each](const Rule& /*rule*/) { return each; });
  }
  /// The same, where parameters that are not live decide.
  void sides(std::function<lattice::Sides(const Rule&)> each) {
    plan_.sides = [each](const void* rule) { return each(as_rule(rule)); };
  }

  /// Steps last this long, and the observable `time` adds them up.
  template <std::floating_point Real, class Owner>
  void time_step(Real Owner::*dt) {
    plan_.time_step = [dt](const void* rule) {
      const Real step = as_rule(rule).*dt;
      return sizeof step == 4 ? widen_decimal(static_cast<float>(step)) : static_cast<double>(step);
    };
  }

  /// fill(rule) gives the entries as a std::vector, after each `configure` and `prepare`.
  template <class Entry, class Owner, class Fill>
  void table(lattice::Table<Entry> Owner::*member, Fill fill) {
    plan_.tables.emplace_back([member, fill](void* rule, lattice::TableStore& store) {
      static_cast<Rule*>(rule)->*member = store.keep<Entry>(fill(as_rule(rule)));
    });
  }

  /// weight(rule, dx, dy), or in a volume weight(rule, dx, dy, dz), gives each within the rule's
  /// radius. They are then scaled to add up to `sum`, unless that is 0.
  template <class Real, class Owner, class Weight>
  void weights(lattice::Weights<Real> Owner::*member, Weight weight, double sum = 1) {
    ++plan_.weights;
    plan_.tables.emplace_back([=, this](void* rule, lattice::TableStore& store) {
      static_cast<Rule*>(rule)->*member = lattice::tabulate_weights<Real>(
          plan_, store, std::bind_front(weight, as_rule(rule)), sum);
    });
  }

  /// Promises that a cell changes only within the radius of one that this tally of truths counts,
  /// so that the rest of the grid need not be stepped.
  void quiet_without(const char* tally) {
    quiet_without([tally](const Rule& /*rule*/) { return tally; });
  }
  /// The same, where the parameters decide which tally that is, or null for none.
  void quiet_without(std::function<const char*(const Rule&)> tally) {
    plan_.busy_tally = [tally](const void* rule) { return tally(as_rule(rule)); };
  }

  void default_size(int width, int height = 1, int depth = 1) {
    plan_.default_width = width;
    plan_.default_height = height;
    plan_.default_depth = depth;
  }

  [[nodiscard]] lattice::Plan& plan() { return plan_; }

 private:
  static const Rule& as_rule(const void* rule) { return *static_cast<const Rule*>(rule); }

  lattice::Plan plan_;
};

}  // namespace tessera
