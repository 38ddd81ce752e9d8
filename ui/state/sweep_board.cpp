#include "ui/state/sweep_board.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/table.hpp"
#include "host/formats/text/words.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/paths.hpp"
#include "ui/state/slider_scale.hpp"

namespace tessera::ui {
namespace {

SweepKey key_of(std::string name, std::vector<std::string> values) {
  SweepKey key{std::move(name), std::move(values)};
  for (const std::string& value : key.values) {
    if (const auto number = host::parse_number(value)) key.numbers.push_back(*number);
  }
  if (key.numbers.size() < key.values.size()) key.numbers.clear();
  return key;
}

size_t place_among(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) - names.begin();
}

void estimate_mean(SweepPoint& point) {
  const auto count = static_cast<double>(point.runs.size());
  double sum = 0;
  for (const auto& run : point.runs) sum += run.second;
  point.mean = sum / count;
  if (count < 2) return;
  double squares = 0;
  for (const auto& run : point.runs) squares += std::pow(run.second - point.mean, 2);
  point.error = std::sqrt(squares / (count - 1) / count);
}

}  // namespace

std::vector<std::string> SweepWish::values() const {
  if (logarithmic && !(from * to > 0))
    throw host::bad_input("A log range cannot reach or cross 0.");
  std::vector<std::string> texts;
  for (uint64_t point = 0; point < points; ++point) {
    const double share = static_cast<double>(point) / std::max<uint64_t>(1, points - 1);
    double value = logarithmic ? from * std::pow(to / from, share) : std::lerp(from, to, share);
    if (!logarithmic && std::abs(value) < 1e-12 * std::abs(to - from)) value = 0;
    if (parameter.type == host::ParameterType::integer) value = std::round(value);
    texts.push_back(host::format_number(rounded_to_digits(value, logarithmic ? 6 : 12) + 0.0));
  }
  texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
  return texts;
}

SweepWish usual_sweep(const host::ModelDescriptor& model, const host::Parameter& parameter,
                      double value, uint64_t steps) {
  const SliderScale scale = slider_scale(parameter).value_or(SliderScale{});
  SweepWish wish{parameter, scale.low, scale.high, scale.logarithmic};
  if (value != 0) {
    const double reach = scale.logarithmic ? 0 : std::abs(value) / 2;
    const double factor = scale.logarithmic ? 4 : 1;
    wish.from = std::max(parameter.minimum, rounded_to_digits(value / factor - reach, 2));
    wish.to = std::min(parameter.maximum, rounded_to_digits(value * factor + reach, 2));
  }
  wish.steps = steps;
  std::error_code ignored;
  wish.folder =
      unused_path(std::filesystem::current_path(ignored) / (model.name + "-" + parameter.name));
  return wish;
}

SweepBoard::SweepBoard(host::RunSpec spec, std::filesystem::path folder)
    : spec_(std::move(spec)), folder_(std::move(folder)) {
  const host::SweepSpec& sweep = spec_.sweep;
  if (!sweep.scenarios.empty())
    keys_.push_back(key_of("scenario", host::names_of(sweep.scenarios)));
  for (const host::SweepAxis& axis : sweep.vary) {
    if (axis.values.empty())
      throw host::bad_file(folder_ / host::record_name,
                           "a sweep's record lists the values of " + axis.name);
    keys_.push_back(key_of(axis.name, axis.values));
  }
  if (keys_.empty()) keys_.push_back({"", {"all replicas"}});
}

uint64_t SweepBoard::runs() const {
  uint64_t count = replicas();
  for (const SweepKey& key : keys_) count *= key.values.size();
  return count;
}

// Its rows are in the order of the runs' numbers.
void SweepBoard::read_results() {
  const std::filesystem::path file = folder_ / "runs.csv";
  std::error_code ignored;
  if (!exists(file, ignored)) return;
  const host::Table table =
      host::read_table({.file = file}, {.keeps_case = true, .may_be_large = true});
  const std::vector<std::string>& columns = table.columns;
  const size_t replica = place_among(columns, "replica");
  const size_t steps = place_among(columns, "steps");
  if (replica >= steps || steps + 2 >= columns.size() || table.lines.size() != runs())
    throw host::bad_file(file, fmt::format("it does not list the {} runs of this sweep", runs()));
  for (uint64_t run = 0; run < runs(); ++run) {
    const std::string* const cells = &table.cells[run * columns.size()];
    const double* const numbers = &table.numbers[run * columns.size()];
    bool is_in_order = host::parse_count(cells[replica]) == spec_.replica + run % replicas();
    for (size_t key = 0; key < keys_.size(); ++key) {
      const size_t column = place_among(columns, keys_[key].name);
      is_in_order &= column >= replica || keys_[key].numbers.empty() ||
                     numbers[column] == keys_[key].numbers[place_of(run, key)];
    }
    if (!is_in_order)
      throw host::bad_line(file, table.lines[run], "the rows are not in the sweep's own order");
    take({run,
          host::parse_count(cells[steps]).value_or(0),
          cells[steps + 1],
          cells[steps + 2],
          {&columns[replica + 1], &columns[steps]},
          {numbers + replica + 1, numbers + steps}});
  }
  is_complete_ = true;
}

void SweepBoard::start(const std::filesystem::path& plugin, const host::WorkerOptions& options,
                       Chores& chores) {
  results_.clear();
  failure_.clear();
  failed_runs_ = 0;
  link_ = std::make_shared<host::WorkerLink>(chores.wake());
  link_->send(host::request::Sweep{plugin, spec_, options, folder_});
}

void SweepBoard::stop(Chores& chores) { chores.dispose_of(std::move(link_)); }

bool SweepBoard::update(Notices& notices, Chores& chores) {
  std::vector<host::Event> events = link_ ? link_->take_events() : std::vector<host::Event>();
  for (host::Event& event : events) {
    using namespace host::event;
    if (auto* run = std::get_if<SweptRun>(&event)) take(std::move(*run));
    if (const auto* logged = std::get_if<Logged>(&event)) {
      if (logged->level == host::LogLevel::warning) notices.warn("Sweep: " + logged->message);
    }
    if (const auto* refused = std::get_if<Refused>(&event)) failure_ = refused->message;
    if (const auto* failed = std::get_if<Failed>(&event)) failure_ = failed->message;
    is_complete_ |= std::holds_alternative<Saved>(event);
  }
  if (is_complete_ || !failure_.empty()) stop(chores);
  return !events.empty();
}

void SweepBoard::take(host::event::SweptRun run) {
  if (!run.error.empty() && failed_runs_++ == 0)
    first_failure_ = label_of(run.run) + ": " + run.error;
  std::vector<double> values;
  for (size_t index = 0; index < run.names.size(); ++index) {
    const size_t place = place_among(quantities_, run.names[index]);
    if (place == quantities_.size()) quantities_.push_back(run.names[index]);
    values.resize(quantities_.size(), NAN);
    values[place] = run.values[index];
  }
  results_[run.run] = {run.run, run.steps, run.hash, run.error, {}, std::move(values)};
}

std::string SweepBoard::trouble() const {
  if (!failure_.empty() || failed_runs_ == 0) return failure_;
  return fmt::format("{} failed, the first at {}", host::counted(failed_runs_, "run"),
                     first_failure_);
}

size_t SweepBoard::place_of(uint64_t run, size_t key) const {
  uint64_t point = run / replicas();
  for (size_t later = key + 1; later < keys_.size(); ++later) point /= keys_[later].values.size();
  return point % keys_[key].values.size();
}

std::string SweepBoard::values_of(uint64_t run, size_t except_key) const {
  std::vector<std::string> parts;
  for (size_t key = 0; key < keys_.size(); ++key) {
    if (key == except_key || keys_[key].name.empty()) continue;
    parts.push_back(keys_[key].name + " = " + keys_[key].values[place_of(run, key)]);
  }
  return host::join(parts);
}

std::string SweepBoard::label_of(uint64_t run) const {
  const std::string point = values_of(run, keys_.size());
  return fmt::format("{}{}replica {}", point, point.empty() ? "" : ", ",
                     spec_.replica + run % replicas());
}

std::vector<SweepCurve> SweepBoard::curves(size_t key, size_t quantity) const {
  const size_t own_error = place_among(quantities_, quantities_.at(quantity) + "_stderr");
  std::vector<SweepCurve> all;
  std::map<std::string, size_t> by_label;
  for (const auto& [number, run] : results_) {
    if (quantity >= run.values.size() || std::isnan(run.values[quantity])) continue;
    const auto [found, is_new] = by_label.emplace(values_of(number, key), all.size());
    if (is_new) all.push_back({found->first});
    std::vector<SweepPoint>& points = all[found->second].points;
    const size_t place = place_of(number, key);
    const double x = keys_[key].numbers.empty() ? place : keys_[key].numbers[place];
    if (points.empty() || points.back().x != x)
      points.push_back({x, 0, own_error < run.values.size() ? run.values[own_error] : NAN});
    points.back().runs.emplace_back(number, run.values[quantity]);
  }
  for (SweepCurve& curve : all) {
    std::ranges::for_each(curve.points, estimate_mean);
    std::ranges::sort(curve.points, {}, &SweepPoint::x);
  }
  return all;
}

host::RunSpec SweepBoard::spec_of(uint64_t run) const {
  host::RunSpec spec = spec_;
  size_t key = 0;
  if (!spec_.sweep.scenarios.empty()) {
    const host::Scenario& scenario = spec_.sweep.scenarios[place_of(run, key++)];
    spec.parameters.insert(spec.parameters.end(), scenario.set.begin(), scenario.set.end());
    scenario.lay_inputs_over(spec.inputs);
  }
  for (const host::SweepAxis& axis : spec_.sweep.vary)
    spec.parameters.push_back({axis.name, axis.values[place_of(run, key++)]});
  spec.replica += run % replicas();
  spec.sweep = {};
  spec.record = {};
  if (const auto found = results_.find(run); found != results_.end() && found->second.error.empty())
    spec.record = {.steps_done = found->second.steps, .state_hash = found->second.hash};
  return spec;
}

}  // namespace tessera::ui
