#include <algorithm>

#include "src/lattice/fields.hpp"
#include "tessera/lattice/rule/describe.hpp"

namespace tessera::lattice {
namespace {

bool is_tally(const TotalLabel& label) { return label.kind == TotalLabel::Kind::tally; }

const TotalLabel* find_label(const std::vector<TotalLabel>& labels, const std::string& name) {
  const auto found = std::find_if(labels.begin(), labels.end(),
                                  [&](const TotalLabel& label) { return label.name == name; });
  return found == labels.end() ? nullptr : &*found;
}

}  // namespace

const char* name_of(Boundary boundary) {
  constexpr const char* kNames[] = {"periodic", "closed", "no-flux", "fixed", "given"};
  return kNames[static_cast<int>(boundary)];
}

Plan::Plan(Description* described, const std::vector<TotalLabel>& labels) : description(described) {
  for (const TotalLabel& label : labels) {
    if (label.form == TotalForm::histogram) {
      constexpr int kMostBins = 4096;
      if (label.bins < 1 || format.bins + label.bins > kMostBins || !(label.low < label.high)) {
        throw failed("the histogram '", label.name, "' needs low < high and at least one bin; all ",
                     "together can have ", kMostBins);
      }
      histograms.push_back(label);
      format.bins += label.bins;
      continue;
    }
    if (totals.size() == kMostTotals)
      throw failed("measure() can take at most ", kMostTotals, " totals");
    totals.push_back(label);
    const std::uint64_t words = ((std::uint64_t{1} << label.words()) - 1)
                                << (label.word - kFirstTotalWord);
    if (label.keyed()) format.raised |= words;
    if (label.binned()) format.binned |= words;
    format.words += label.words();
  }
}

void Plan::set_dimensions(int dimensions) {
  if (dimensions == 1) lattice = TESSERA_LATTICE_LINE;
  volume = dimensions == 3;
  if (volume) default_width = default_height = default_depth = 128;
}

bool Plan::has_tallies() const { return std::any_of(totals.begin(), totals.end(), is_tally); }

bool Plan::has_optional_totals() const {
  return !std::all_of(totals.begin(), totals.end(), is_tally);
}

const TotalLabel& Plan::tally_named(const std::string& name) const {
  const TotalLabel* const label = find_label(totals, name);
  if (label == nullptr || !is_tally(*label))
    throw failed("describe() needs measure() to take '", name, "' with tally()");
  return *label;
}

FieldPlan& Plan::add_field(std::string name, std::string help, FieldLayout layout) {
  Field& field = description->add(Field(std::move(name), layout.element, std::move(help)));
  field.flags(TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE);
  return fields.emplace_back(FieldPlan{&field, layout});
}

Observable& Plan::observe_total(const std::string& name, std::string help) {
  if (const TotalLabel* const histogram = find_label(histograms, name))
    return observe_histogram(*histogram, std::move(help));
  const TotalLabel* const label = find_label(totals, name);
  if (label == nullptr) {
    throw failed("describe() names an observable '", name, "' that measure() does not take");
  }
  const bool integer = !label->real() && label->kind != TotalLabel::Kind::mean;
  Observable& added = description->add(Observable{name, std::move(help), "", integer});
  const auto total = static_cast<std::size_t>(label->index);
  observables.push_back(
      {&added, [total](const void* /*rule*/, const Tally& tally) { return tally.now(total); }});
  return added;
}

void Plan::observe_member(const FieldPlan& field, bool mean) {
  const std::string& name = field.field->data().name;
  const auto total = static_cast<std::size_t>(field.member);
  if (field.layer || field.derived || total >= totals.size() || *totals[total].name != '\0') {
    throw failed("to observe '", name, "', take it in the rule's measure(): observe_mean() and ",
                 "observe_total() serve the first 16 members of a Cell, in a rule that has none");
  }
  const bool integer = !mean && !totals[total].real();
  Observable& added =
      description->add(Observable{(mean ? "mean_" : "total_") + name,
                                  text(name, mean ? ", averaged" : ", summed", " over ", whole),
                                  field.field->data().unit, integer});
  observables.push_back({&added,
                         [=](const void* /*rule*/, const Tally& tally) {
                           const double value = tally.now(total) * (mean ? 1 : tally.cells());
                           return integer ? std::round(value) : value;
                         },
                         field.member});
}

Observable& Plan::observe_histogram(const TotalLabel& label, std::string help) {
  Observable histogram{label.name, std::move(help), "cells", true,
                       static_cast<std::uint64_t>(label.bins)};
  for (int edge = 0; edge <= label.bins; ++edge)
    histogram.bin_edges.push_back(label.low + (label.high - label.low) * edge / label.bins);
  return *arrays.emplace_back(ArrayPlan{&description->add(std::move(histogram)), label}).observable;
}

Observable& Plan::observe_bursts(std::string name, std::string help, const std::string& tally,
                                 std::vector<double> edges) {
  if (edges.size() < 2 || !std::is_sorted(edges.begin(), edges.end(), std::less_equal()))
    throw failed("the bursts '", name, "' need at least two edges, in rising order");
  const std::uint64_t bins = edges.size() - 1;
  Observable& added = description->add(
      Observable{std::move(name), std::move(help), "", true, bins, std::move(edges)});
  return *arrays.emplace_back(ArrayPlan{&added, tally_named(tally)}).observable;
}

void Plan::observe_remaining_totals() {
  if (!observables.empty()) return;
  for (const TotalLabel& total : totals) {
    if (*total.name != '\0') observe_total(total.name, "");
  }
}

void Plan::complete() {
  if (sides) boundaries = {Boundary::periodic};
  if (boundaries.empty()) throw failed("describe() offers no boundary");
  for (const FieldPlan& field : fields) {
    if (!field.derived || derives) continue;
    throw failed("the derived field '", field.field->data().name, "' needs the rule to have ",
                 "`static constexpr tessera::Features features{}`");
  }
  observe_remaining_totals();
  for (const TotalLabel& label : histograms) {
    const auto shows = [&](const ArrayPlan& array) { return array.label.name == label.name; };
    if (std::none_of(arrays.begin(), arrays.end(), shows)) observe_histogram(label, "");
  }
  if (time_step) {
    observables.push_back(
        {&description->add(Observable{.name = "time", .help = "Physical time", .time = true}),
         [](const void* /*rule*/, const Tally& tally) { return tally.time(); }});
  }
  description->offer_bands();
  description->group("Grid");
  const auto add_side = [this](const char* name, int by_default, const char* help) {
    description->integer(name, by_default, help)
        .range(1, volume ? kLargestVolumeSide : kLargestSide)
        .unit("cells")
        .logarithmic();
  };
  add_side("width", default_width, "Columns");
  if (lattice != TESSERA_LATTICE_LINE) add_side("height", default_height, "Rows");
  if (volume) add_side("depth", default_depth, "Slices");
  if (boundaries.size() > 1) {
    std::vector<std::string> names;
    std::transform(boundaries.begin(), boundaries.end(), std::back_inserter(names), name_of);
    description->choice("boundary", names, "What lies beyond the edge");
  }
}

void warn_of_rounding(const Plan& plan, const Tally& tally, const std::uint64_t* partial,
                      const Host& host, std::uint32_t& warned) {
  for (const TotalLabel& label : plan.totals) {
    if ((warned >> label.index & 1U) != 0 || !tally.is_spoilt(label.index, partial)) continue;
    warned |= 1U << label.index;
    std::string name = label.name;
    for (const ObservablePlan& observable : plan.observables) {
      if (observable.member == label.index) name = observable.observable->name;
    }
    if (name.empty()) continue;
    host.warn(text("at step ", tally.step(), ", '", name,
                   "' is off by more than 0.1%: its terms are ",
                   "so small that rounding each to a multiple of 2^-", label.fraction_bits,
                   " matters. The model could ask for more fraction bits, or for precise totals"));
  }
}

}  // namespace tessera::lattice
