#include "host/runs/sweep/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/names.hpp"
#include "host/runs/sweep/identity.hpp"

namespace tessera::host {
namespace {

// What decides the columns.
Summary survey_runs(const Sweep& sweep, const Journal& journal) {
  const bool began_in_1_0 = plugin_sha256_in(journal.identity()).empty();
  Summary summary;
  std::vector<std::string>& names = summary.observables;
  for (uint64_t run = 0; run < sweep.runs(); ++run) {
    if (!journal.is_done(run)) continue;
    const RunResult result = journal.read(run);
    for (const std::string& name : result.names) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    summary.has_old_runs |= result.is_from_1_0;
    // The other replicas have the same observables.
    if (!began_in_1_0) run += sweep.replicas() - 1 - run % sweep.replicas();
  }
  return summary;
}

std::vector<Quantity> quantities_of(const Sweep& sweep, const std::vector<std::string>& names) {
  using Kind = Quantity::Kind;
  std::vector<Quantity> quantities;
  quantities.reserve(3 * names.size());
  for (const std::string& name : names) quantities.push_back({name, name});
  for (size_t index = 0; sweep.spec().average_from && index < names.size(); ++index) {
    quantities.push_back({names[index] + "_average", names[index], Kind::time_mean});
    quantities.push_back({names[index] + "_variance", names[index], Kind::time_variance});
  }
  for (size_t index = 0; index < sweep.spec().triggers.size(); ++index) {
    const std::string name = fmt::format("trigger_{}", index + 1);
    quantities.push_back({name + "_step", "", Kind::firing, 2 * index});
    quantities.push_back({name + "_count", "", Kind::firing, 2 * index + 1});
  }
  return quantities;
}

double value_in(const RunResult& result, const Quantity& quantity) {
  using Kind = Quantity::Kind;
  const std::vector<double>& values = quantity.kind == Kind::final_value ? result.finals
                                      : quantity.kind == Kind::time_mean ? result.time_means
                                      : quantity.kind == Kind::firing    ? result.firings
                                                                         : result.time_variances;
  const size_t index =
      quantity.kind == Kind::firing
          ? quantity.firing
          : std::ranges::find(result.names, quantity.observable) - result.names.begin();
  return index < values.size() ? values[index] : NAN;
}

// A lone replica has no spread, but a model that averages many samples states its own.
Estimate estimate_of(ReplicaSample& sample, const Quantity& quantity, const RunResult& last) {
  Estimate estimate = sample.estimate();
  if (sample.count() == 1 && quantity.kind == Quantity::Kind::final_value)
    estimate.error = value_in(last, {.observable = quantity.observable + "_stderr"});
  return estimate;
}

void summarise_point(const Sweep& sweep, const Journal& journal, uint64_t point, Summary& summary,
                     SweepTable& runs, SweepTable& means) {
  std::vector samples(summary.quantities.size(), ReplicaSample(sweep.quantiles()));
  RunResult last_good;
  int64_t good = 0;
  int64_t finished = 0;
  for (uint64_t run = point * sweep.replicas(); run < (point + 1) * sweep.replicas(); ++run) {
    RunResult result = journal.read(run);
    runs.keys(point).verbatim(std::to_string(sweep.replica_of(run)));
    for (size_t index = 0; index < samples.size(); ++index) {
      const double value = value_in(result, summary.quantities[index]);
      runs.number(value);
      samples[index].add(value);
    }
    runs.verbatim(std::to_string(result.steps));
    runs.verbatim(result.failed() ? "" : format_hash(result.hash)).text(result.error);
    if (!summary.has_old_runs) runs.verbatim(result.finished != 0 ? "true" : "false");
    runs.end_row();
    if (!result.failed()) {
      ++good;
      finished += result.finished != 0 || result.steps < sweep.steps() ? 1 : 0;
      last_good = std::move(result);
    } else if (summary.failed++ == 0) {
      summary.first_failed = run;
    }
  }
  means.keys(point);
  for (size_t index = 0; index < samples.size(); ++index) {
    Quantity& quantity = summary.quantities[index];
    means.estimate(
        quantity.at_points.emplace_back(estimate_of(samples[index], quantity, last_good)));
  }
  means.integer(good);
  if (!summary.has_old_runs) means.integer(finished);
  means.end_row();
  summary.finished += finished;
  summary.unfinished.push_back(good - finished);
}

struct ArrayEntries {
  std::vector<double> bin_edges;
  std::vector<ReplicaSample> samples;
};

std::map<std::string, ArrayEntries> arrays_at(const Sweep& sweep, const Journal& journal,
                                              uint64_t point) {
  std::map<std::string, ArrayEntries> arrays;
  for_each_good_run(sweep, journal, point, [&](const RunResult& result) {
    for (const ArrayResult& array : result.arrays) {
      ArrayEntries& entries = arrays[array.name];
      if (array.values.size() > entries.samples.size()) {
        entries.bin_edges = array.bin_edges;
        entries.samples.resize(array.values.size(), ReplicaSample(sweep.quantiles()));
      }
      for (size_t index = 0; index < array.values.size(); ++index)
        entries.samples[index].add(array.values[index]);
    }
  });
  return arrays;
}

}  // namespace

void for_each_good_run(const Sweep& sweep, const Journal& journal, uint64_t point,
                       const std::function<void(const RunResult&)>& take) {
  for (uint64_t run = point * sweep.replicas(); run < (point + 1) * sweep.replicas(); ++run) {
    if (journal.is_done(run)) take(journal.read(run));
  }
}

Summary write_tables(const Sweep& sweep, const Journal& journal, const OutputFolder& folder) {
  Summary summary = survey_runs(sweep, journal);
  summary.quantities = quantities_of(sweep, summary.observables);
  const std::vector<std::string> names = names_of(summary.quantities);
  const auto last_columns = [&](std::vector<std::string> columns) {
    if (!summary.has_old_runs) columns.emplace_back("finished");
    return columns;
  };
  SweepTable runs(sweep, folder, "runs.csv", {"replica"}, names,
                  last_columns({"steps", "state_hash", "error"}));
  SweepTable means(sweep, folder, "summary.csv", {}, estimate_columns(sweep, names),
                   last_columns({"replicas"}));
  for (uint64_t point = 0; point < sweep.grid().points(); ++point)
    summarise_point(sweep, journal, point, summary, runs, means);
  runs.commit();
  means.commit();
  return summary;
}

std::string array_file_name(const std::string& observable) {
  return "array_" + observable + ".csv";
}

void write_mean_arrays(const Sweep& sweep, const Journal& journal, const OutputFolder& folder) {
  const std::vector<std::string> places{"index", "bin_low", "bin_high"};
  std::map<std::string, SweepTable> tables;
  for (uint64_t point = 0; point < sweep.grid().points(); ++point) {
    for (auto& [name, entries] : arrays_at(sweep, journal, point)) {
      SweepTable& table = tables
                              .try_emplace(name, sweep, folder, array_file_name(name), places,
                                           estimate_columns(sweep, {name}))
                              .first->second;
      const std::vector<double>& edges = entries.bin_edges;
      for (size_t index = 0; index < entries.samples.size(); ++index) {
        table.keys(point).integer(static_cast<int64_t>(index));
        for (const size_t edge : {index, index + 1})
          table.number(edge < edges.size() ? edges[edge] : NAN);
        table.estimate(entries.samples[index].estimate()).end_row();
      }
    }
  }
  for (auto& [name, table] : tables) table.commit();
}

}  // namespace tessera::host
