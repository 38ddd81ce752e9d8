#include "host/cli/run_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/catalog/model/json.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/text_table.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/console.hpp"

namespace tessera::host {
namespace {

Json observed_json(const Observable& observable, double value) {
  const bool whole =
      observable.is_integer() && value == std::trunc(value) && std::abs(value) < 0x1p63;
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json observables_json(const InstanceInfo& info, const Observation& observation) {
  Json json = Json::object();
  auto scalar = observation.scalars.begin();
  auto array = observation.arrays.begin();
  for (const Observable& observable : info.observables) {
    Json& entry = json[observable.name];
    if (observable.length == 0) {
      entry = observed_json(observable, *scalar++);
    } else {
      for (const double value : *array++) entry.push_back(observed_json(observable, value));
    }
  }
  return json;
}

void print_outcome_json(const Simulation& simulation, const RunOutcome& outcome,
                        const TimeAverage* average, const std::vector<Trigger>& triggers) {
  Json json = {{"model", simulation.model().name},
               {"backend", to_string(simulation.backend())},
               {"steps", outcome.steps},
               {"seconds", outcome.seconds},
               {"observables", observables_json(simulation.info(), outcome.observation)},
               {"state_hash", format_hash(outcome.hash)},
               {"slices", simulation.slices()},
               {"ranks", simulation.ranks()},
               {"finished", outcome.finished},
               {"interrupted", outcome.interrupted}};
  if (!simulation.info().kernels.empty()) json["kernels"] = simulation.info().kernels;
  if (const auto column = simulation.info().time_column())
    json["time"] = outcome.observation.scalars[*column];
  const std::vector<Observable> scalars = simulation.info().scalar_observables();
  for (size_t index = 0; average != nullptr && index < scalars.size(); ++index) {
    const Moments& moments = average->moments()[index];
    json["averages"][scalars[index].name] = {
        {"mean", moments.mean()}, {"variance", moments.variance()}, {"samples", moments.count}};
  }
  for (size_t index = 0; index < triggers.size(); ++index)
    json["triggers"].push_back({{"when", triggers[index].when}, {"fired", outcome.fired[index]}});
  fmt::print("{}\n", to_text(json));
}

std::string observed_text(double value) {
  return value == std::trunc(value) ? format_number(value) : fmt::format("{:.7g}", value);
}

std::string size_text(const InstanceInfo& info) {
  if (info.is_network()) return counted(info.shape[0], "node");
  if (info.lattice == Lattice::line) return counted(info.shape[1], "cell");
  if (info.is_volume())
    return fmt::format("{} x {} x {}", info.shape[2], info.shape[1], info.shape[0]);
  return fmt::format("{} x {}{}", info.shape[1], info.shape[0],
                     info.lattice == Lattice::hexagonal ? " hexagons" : "");
}

std::string length_text(const InstanceInfo& info, const RunOutcome& outcome) {
  std::string text = counted(outcome.steps, "step");
  if (const auto column = info.time_column()) {
    const std::string unit = info.scalar_observables()[*column].unit;
    text += fmt::format(", to time {}{}{},", observed_text(outcome.observation.scalars[*column]),
                        unit.empty() ? "" : " ", unit);
  }
  return text;
}

std::string firings_text(const std::vector<uint64_t>& steps) {
  if (steps.empty()) return "never fired";
  if (steps.size() == 1) return fmt::format("fired at step {}", steps[0]);
  return fmt::format("fired {} times, from step {} to {}", steps.size(), steps[0], steps.back());
}

void print_outcome_text(const Simulation& simulation, const RunOutcome& outcome,
                        const TimeAverage* average, const std::vector<Trigger>& triggers) {
  const InstanceInfo& info = simulation.info();
  fmt::print("{}, {}, on {}: {} in {}{}\n", simulation.model().name, size_text(info),
             to_string(simulation.backend()), length_text(info, outcome),
             format_duration(outcome.seconds),
             outcome.finished ? ", and nothing more can change" : "");
  fmt::print("state_hash {}\n", format_hash(outcome.hash));
  if (!info.kernels.empty()) fmt::print("kernels: {}\n", info.kernels);

  TextRows rows;
  const std::vector<Observable> scalars = info.scalar_observables();
  for (size_t index = 0; index < scalars.size(); ++index) {
    rows.push_back({scalars[index].name, observed_text(outcome.observation.scalars[index]),
                    scalars[index].unit});
    if (average == nullptr) continue;
    const Moments& moments = average->moments()[index];
    rows.back().push_back("mean " + observed_text(moments.mean()));
    rows.back().push_back("variance " + observed_text(moments.variance()));
  }
  print_section(average != nullptr
                    ? fmt::format("Observables, with averages from step {}", average->first_step())
                    : "Observables",
                rows);

  rows.clear();
  for (size_t index = 0; index < triggers.size(); ++index)
    rows.push_back({triggers[index].when, firings_text(outcome.fired[index])});
  print_section("Triggers", rows);
}

}  // namespace

void print_outcome(const Simulation& simulation, const RunOutcome& outcome,
                   const TimeAverage* average, const std::vector<Trigger>& triggers, bool as_json) {
  show_status_line("");
  if (average != nullptr && outcome.steps < average->first_step()) {
    warn(fmt::format("the run ended at step {}, so there are no averages from step {}",
                     outcome.steps, average->first_step()));
  }
  (as_json ? print_outcome_json : print_outcome_text)(simulation, outcome, average, triggers);
}

}  // namespace tessera::host
