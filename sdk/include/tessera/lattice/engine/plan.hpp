// All that a rule's `describe` said beyond the plain Description.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "tessera/lattice/engine/field_layout.hpp"
#include "tessera/lattice/engine/of_place.hpp"
#include "tessera/lattice/rule/table.hpp"
#include "tessera/lattice/rule/tally.hpp"
#include "tessera/model/description.hpp"
#include "tessera/model/setup.hpp"

namespace tessera {
class CellWriter;
}

namespace tessera::lattice {

struct FieldPlan {
  Field* field = nullptr;
  FieldLayout layout;
  bool layer = false;    ///< read-only, and not stored in the grid
  bool derived = false;  ///< worked out when it is drawn; its layout is within Rule::Derived
  int member = 0;
  /// Writes a checked value, if the layout does not say how.
  std::function<void(const void* rule, const CellWriter& cell, double value)> write;
};

struct ObservablePlan {
  Observable* observable = nullptr;
  std::function<double(const void* rule, const Tally& totals)> formula;
  int member = -1;  ///< whose mean or total it is, in a rule without `measure`
};

struct ArrayPlan {
  Observable* observable = nullptr;
  TotalLabel label;  ///< of a histogram of cells, or of the tally whose bursts are counted
};

/// Holds a rule's tables, in the memory of each back end that reads them.
class TableStore {
 public:
  template <class Entry>
  Table<Entry> keep(const std::vector<Entry>& entries) {
    static_assert(std::is_trivially_copyable_v<Entry>, "Tessera: a Table holds plain data");
    return Table<Entry>(keep_bytes(entries.data(), entries.size(), sizeof(Entry)));
  }

 protected:
  ~TableStore() = default;

 private:
  virtual TablePlace keep_bytes(const void* entries, std::size_t count, std::size_t size) = 0;
};

struct Plan {
  Plan(Description* described, const std::vector<TotalLabel>& labels);

  Description* description;
  std::vector<TotalLabel> totals;
  std::vector<TotalLabel> histograms;
  PartialFormat format;  ///< of a state that is only measured; that of a step has no bins
  std::deque<FieldPlan> fields;
  std::vector<ObservablePlan> observables;
  std::vector<ArrayPlan> arrays;
  std::vector<Boundary> boundaries = {Boundary::periodic, Boundary::closed, Boundary::no_flux,
                                      Boundary::fixed};
  std::function<Sides(const void* rule)> sides;
  int default_width = 512;
  int default_height = 512;
  int default_depth = 1;
  std::function<double(const void* rule)> time_step;
  std::vector<std::function<void(void* rule, TableStore& store)>> tables;
  int weights = 0;  ///< how many of those
  std::function<const char*(const void* rule)> busy_tally;

  // From the rule's type.
  const char* whole = "the grid";  ///< what totals are taken over
  tessera_lattice_kind lattice = TESSERA_LATTICE_SQUARE;
  bool volume = false;
  int radius = 1;
  bool gives_beyond = false;
  bool derives = false;

  /// Before `describe`.
  void set_dimensions(int dimensions);

  [[nodiscard]] bool has_tallies() const;
  /// Whether a series needs more than the tallies that every step takes.
  [[nodiscard]] bool has_optional_totals() const;
  /// Throws unless `measure` takes it with tally().
  [[nodiscard]] const TotalLabel& tally_named(const std::string& name) const;

  FieldPlan& add_field(std::string name, std::string help, FieldLayout layout);
  Observable& observe_total(const std::string& name, std::string help);
  void observe_member(const FieldPlan& field, bool mean);
  Observable& observe_bursts(std::string name, std::string help, const std::string& tally,
                             std::vector<double> edges);
  /// If no observable was named, makes one of each total.
  void observe_remaining_totals();
  /// Does that, and adds histograms, time and the grid's parameters.
  void complete();

 private:
  Observable& observe_histogram(const TotalLabel& label, std::string help);
};

/// After `tally.measured(partial)`: names each total that fixed point has spoilt, unless its bit in
/// `warned` is set already.
void warn_of_rounding(const Plan& plan, const Tally& tally, const std::uint64_t* partial,
                      const Host& host, std::uint32_t& warned);

template <class Real>
Weights<Real> tabulate_weights(const Plan& plan, TableStore& store, const OfPlace<double>& weight,
                               double sum);

}  // namespace tessera::lattice
