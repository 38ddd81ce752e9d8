#include "host/runs/sweep/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::vector<std::string> all_observables(const Sweep& sweep, const Journal& journal) {
  std::vector<std::string> names;
  for (uint64_t run = 0; run < sweep.runs(); ++run) {
    if (!journal.is_done(run)) continue;
    for (const std::string& name : journal.read(run).names) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    run += sweep.replicas() - 1 - run % sweep.replicas();  // the other replicas have the same
  }
  return names;
}

std::vector<Quantity> quantities_of(const Sweep& sweep, const std::vector<std::string>& names) {
  std::vector<Quantity> quantities;
  quantities.reserve(3 * names.size());
  for (const std::string& name : names) quantities.push_back({name, name});
  if (!sweep.spec().average_from) return quantities;
  for (const std::string& name : names) {
    quantities.push_back({name + "_average", name, Quantity::Kind::time_mean});
    quantities.push_back({name + "_variance", name, Quantity::Kind::time_variance});
  }
  return quantities;
}

double value_in(const RunResult& result, const std::string& observable, Quantity::Kind kind) {
  const std::vector<double>& values = kind == Quantity::Kind::final_value ? result.finals
                                      : kind == Quantity::Kind::time_mean ? result.time_means
                                                                          : result.time_variances;
  const size_t index =
      std::find(result.names.begin(), result.names.end(), observable) - result.names.begin();
  return index < values.size() ? values[index] : NAN;
}

// A lone replica has no spread, but a model that averages many samples states its own.
Estimate estimate_of(const ReplicaMean& mean, const Quantity& quantity, const RunResult& last) {
  if (mean.count() != 1 || quantity.kind != Quantity::Kind::final_value) return mean.estimate();
  return {mean.estimate().mean, value_in(last, quantity.observable + "_stderr", quantity.kind)};
}

// Writes the point's rows of runs.csv, and gives the number of good ones.
uint64_t summarise_point(const Sweep& sweep, const Journal& journal, uint64_t point,
                         Summary& summary, CsvWriter& table) {
  std::vector<ReplicaMean> means(summary.quantities.size());
  RunResult last_good;
  uint64_t good = 0;
  for (uint64_t run = point * sweep.replicas(); run < (point + 1) * sweep.replicas(); ++run) {
    RunResult result = journal.read(run);
    write_keys(table, sweep.grid(), point);
    table.verbatim(std::to_string(sweep.replica_of(run)));
    for (size_t index = 0; index < means.size(); ++index) {
      const Quantity& quantity = summary.quantities[index];
      const double value = value_in(result, quantity.observable, quantity.kind);
      table.number(value);
      means[index].add(value);
    }
    table.verbatim(std::to_string(result.steps));
    table.verbatim(result.failed() ? "" : format_hash(result.hash)).text(result.error).end_row();
    if (!result.failed()) {
      ++good;
      last_good = std::move(result);
    } else if (summary.failed++ == 0) {
      summary.first_failed = run;
    }
  }
  for (size_t index = 0; index < means.size(); ++index) {
    Quantity& quantity = summary.quantities[index];
    quantity.at_points.push_back(estimate_of(means[index], quantity, last_good));
  }
  return good;
}

}  // namespace

void ReplicaMean::add(double value) {
  if (std::isnan(value)) return;
  moments_.add(value);
  sum_ += value;
}

Estimate ReplicaMean::estimate() const {
  if (count() == 0) return {};
  return {static_cast<double>(sum_ / count()), moments_.standard_error()};
}

void write_header(CsvWriter& table, const SweepGrid& grid, const std::vector<std::string>& before,
                  const std::vector<std::string>& results, const std::vector<std::string>& after) {
  std::set<std::string> taken(before.begin(), before.end());
  taken.insert(after.begin(), after.end());
  const auto write_distinct = [&](std::string name, const char* suffix) {
    while (!taken.insert(name).second) name += suffix;
    table.text(name);
  };
  for (const GridAxis& axis : grid.axes()) write_distinct(axis.name, "_value");
  for (const std::string& name : before) table.text(name);
  for (const std::string& name : results) write_distinct(name, "_final");
  for (const std::string& name : after) table.text(name);
  table.end_row();
}

std::vector<std::string> mean_columns(const std::vector<std::string>& names) {
  std::vector<std::string> columns;
  for (const std::string& name : names)
    columns.insert(columns.end(), {name + "_mean", name + "_stderr"});
  return columns;
}

void write_keys(CsvWriter& table, const SweepGrid& grid, uint64_t point) {
  for (size_t index = 0; index < grid.axes().size(); ++index) {
    const GridAxis& axis = grid.axes()[index];
    const std::string& value = axis.values[grid.place(point, index)];
    const bool plain = axis.numeric || value == "true" || value == "false";
    plain ? table.verbatim(value) : table.text(value);
  }
}

bool needs_utf8_mark(const SweepGrid& grid) {
  return std::any_of(grid.axes().begin(), grid.axes().end(), [](const GridAxis& axis) {
    const std::string text = axis.name + join(axis.values);
    return std::any_of(text.begin(), text.end(), [](char letter) { return (letter & 0x80) != 0; });
  });
}

void for_each_good_run(const Sweep& sweep, const Journal& journal, uint64_t point,
                       const std::function<void(const RunResult&)>& take) {
  for (uint64_t run = point * sweep.replicas(); run < (point + 1) * sweep.replicas(); ++run) {
    if (journal.is_done(run)) take(journal.read(run));
  }
}

Summary write_tables(const Sweep& sweep, const Journal& journal, const OutputFolder& folder) {
  Summary summary{all_observables(sweep, journal)};
  summary.quantities = quantities_of(sweep, summary.observables);
  const bool mark = needs_utf8_mark(sweep.grid());
  CsvWriter runs(folder.stage("runs.csv"), mark);
  CsvWriter means(folder.stage("summary.csv"), mark);
  write_header(runs, sweep.grid(), {"replica"}, names_of(summary.quantities),
               {"steps", "state_hash", "error"});
  write_header(means, sweep.grid(), {}, mean_columns(names_of(summary.quantities)), {"replicas"});

  for (uint64_t point = 0; point < sweep.grid().points(); ++point) {
    const uint64_t good = summarise_point(sweep, journal, point, summary, runs);
    write_keys(means, sweep.grid(), point);
    for (const Quantity& quantity : summary.quantities) {
      means.number(quantity.at_points.back().mean).number(quantity.at_points.back().error);
    }
    means.integer(static_cast<int64_t>(good)).end_row();
  }
  runs.commit();
  means.commit();
  return summary;
}

}  // namespace tessera::host
