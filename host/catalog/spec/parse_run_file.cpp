// The keys of a run file.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/toml_reader.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/catalog/spec/triggers.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double farthest_stroke = 0x1p40;

class RunFileReader : TomlReader {
 public:
  using TomlReader::TomlReader;

  RunSpec read(const toml::table& root) {
    check_format(root);
    RunSpec spec;
    std::vector<std::string> keys{"format"};
    RunSpec::for_each_member(spec, [&](const char* key, auto&&...) { keys.emplace_back(key); });
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    allow_keys(root, keys,
               root.contains("model") ? "; a model's parameters go under [parameters]"
                                      : "; a model file begins with [model]");
    if (!root.contains("model")) throw bad_file(name_, "it names no model; add model = \"NAME\"");
    take_members(root, spec);
    if (!spec.source.empty() && !names_a_file(spec.source.file))
      spec.source.file = spec.model + ".toml";
    for (const std::string& name : one_or_more(table(root, "record"), "defaults")) {
      if (const auto index = index_of(spec.parameters, name))
        spec.parameters[*index].was_default = true;
    }
    return spec;
  }

 private:
  using Key = const std::string&;

  template <typename Whole>
  void take_members(const toml::table& from, Whole& whole) const {
    Whole::for_each_member(whole, [&](Key key, auto& member, auto... least) {
      this->take(from, key, member, least...);
    });
  }

  void take(const toml::table& from, Key key, std::string& value) const { value = text(from, key); }

  void take(const toml::table& from, Key key, uint64_t& value) const {
    value = count(from, key).value_or(value);
  }

  void take(const toml::table& from, Key key, std::optional<uint64_t>& value,
            uint64_t least = 0) const {
    if (key != "steps") {
      value = count(from, key, least);
    } else if (const toml::node* node = from.get(key)) {
      const std::string steps = typed({key, node});
      value = at(*node, [&] { return parse_steps(steps, key); });
    }
  }

  void take(const toml::table& from, Key key, std::vector<std::string>& values) const {
    values = one_or_more(from, key);
  }

  void take(const toml::table& from, Key key, std::vector<Setting>& values) const {
    values = settings(table(from, key));
  }

  void take(const toml::table& from, Key key, std::vector<InputFile>& inputs) const {
    for (const Entry& entry : entries(table(from, key))) inputs.push_back(input(entry));
  }

  void take(const toml::table& from, Key key, std::vector<Change>& changes) const {
    for (const toml::table* item : tables(from, key)) {
      if (item->contains("when") || item->contains("table")) continue;
      changes.push_back(timed_change(*item));
    }
    std::stable_sort(changes.begin(), changes.end(),
                     [](const Change& a, const Change& b) { return a.step < b.step; });
  }

  void take(const toml::table& from, Key key, std::vector<Trigger>& triggers) const {
    for (const toml::table* item : tables(from, key)) {
      if (item->contains("when")) triggers.push_back(trigger(*item));
    }
  }

  void take(const toml::table& from, Key key, std::vector<std::filesystem::path>& files) const {
    for (const toml::table* item : tables(from, key)) {
      if (!item->contains("table")) continue;
      if (item->size() > 1) throw wrong(*item, "a change from a table has no other key");
      files.push_back(file({"table", item->get("table")}));
    }
  }

  void take(const toml::table& from, Key key, TriggerLog::Steps& steps) const {
    const toml::array* lists = from[key].as_array();
    for (size_t index = 0; lists != nullptr && index < lists->size(); ++index) {
      steps.emplace_back();
      for (const std::string& step : list({key, lists->get(index)}))
        steps.back().push_back(at(*lists, [&] { return parse_whole_number(step, key); }));
    }
  }

  void take(const toml::table& from, Key key, SweepSpec& value) const {
    value = sweep(table(from, key));
  }

  // Unknown keys are allowed here, so that later versions can record more.
  void take(const toml::table& from, Key key, RunRecord& record) const {
    take_members(table(from, key), record);
  }

  void take(const toml::table& from, Key key, std::map<std::string, std::string>& by_file) const {
    for (const Entry& entry : entries(table(from, key)))
      by_file[typed_path(entry.key, folder_)] = text(entry);
  }

  void check_format(const toml::table& root) const {
    const uint64_t format = count(root, "format", 1).value_or(run_file_format);
    if (format <= run_file_format) return;
    throw wrong(*root.get("format"),
                fmt::format("format {} is from a newer Tessera; this one reads up to format {}",
                            format, run_file_format));
  }

  [[nodiscard]] int64_t coordinate(const toml::table& table, const std::string& key,
                                   int64_t absent) const {
    const double value = number(table, key, static_cast<double>(absent));
    if (value != std::floor(value) || std::abs(value) > farthest_stroke) {
      throw wrong(*table.get(key), key + " must be a cell's whole-number coordinate");
    }
    return static_cast<int64_t>(value);
  }

  [[nodiscard]] std::vector<Setting> settings(const toml::table& table) const {
    std::vector<Setting> all;
    for (const Entry& entry : entries(table)) {
      if (entry.node->is_table() && entry.node->as_table()->contains("file")) {
        throw wrong(
            *entry.node,
            fmt::format(
                "{0} takes a file's name; its options go under [inputs], as {0} = {{ ... }}",
                entry.key));
      }
      all.push_back({entry.key, typed(entry), place(*entry.node), folder_});
    }
    return all;
  }

  // A file's name, or a table of that, options or both.
  [[nodiscard]] InputFile input(const Entry& entry) const {
    const toml::table& options = entry.node->is_table() ? *entry.node->as_table() : no_table_;
    InputFile input{entry.key};
    std::vector<std::string> keys{"file"};
    for (const InputOption& option : input_options) {
      const std::string& key = keys.emplace_back(option.key);
      const toml::node* node = options.get(key);
      if (node == nullptr) continue;
      input.*option.member = node->is_array() ? join(list({key, node}), ",") : typed({key, node});
    }
    allow_keys(options, keys);
    if (entry.node->is_table() && !options.contains("file")) {
      if (input != InputFile{entry.key}) return input;
      throw wrong(*entry.node, entry.key + " needs a file's name");
    }
    input.file = file(entry.node->is_table() ? Entry{"file", options.get("file")} : entry);
    return input;
  }

  [[nodiscard]] Stroke stroke(const toml::table& table) const {
    allow_keys(table, {"field", "x", "y", "z", "to_x", "to_y", "to_z", "radius", "value"});
    require_keys(table, {"field", "x", "y", "value"}, "a stroke");
    Stroke stroke{text(table, "field"), coordinate(table, "x", 0), coordinate(table, "y", 0)};
    stroke.to_x = coordinate(table, "to_x", stroke.x);
    stroke.to_y = coordinate(table, "to_y", stroke.y);
    if (table.contains("to_z")) require_keys(table, {"z"}, "a stroke with to_z");
    if (table.contains("z")) stroke.z = coordinate(table, "z", 0);
    stroke.to_z = coordinate(table, "to_z", stroke.z.value_or(0));
    stroke.radius = number(table, "radius", 0);
    if (stroke.radius < 0) throw wrong(*table.get("radius"), "radius must be at least 0");
    if (table.get("value")->is_string()) stroke.category = text(table, "value");
    if (stroke.category.empty()) stroke.value = number(table, "value", 0);
    return stroke;
  }

  [[nodiscard]] Change change(const toml::table& item) const {
    allow_keys(item, {"step", "when", "table", "delay", "repeat", "after_triggers", "set", "paint"},
               "; parameters go inside set = { ... }");
    Change change{count(item, "step").value_or(0), settings(table(item, "set")), {}, place(item)};
    for (const toml::table* painted : tables(item, "paint"))
      change.paint.push_back(stroke(*painted));
    return change;
  }

  [[nodiscard]] Change timed_change(const toml::table& item) const {
    Change timed = change(item);
    for (const std::string key : {"delay", "repeat"}) {
      if (item.contains(key)) require_keys(item, {"when"}, "a change with " + key);
    }
    if (!item.contains("step")) throw wrong(item, "a change needs 'step', 'when' or 'table'");
    timed.after_triggers = flag(item, "after_triggers");
    return timed;
  }

  [[nodiscard]] Trigger trigger(const toml::table& item) const {
    for (const char* key : {"step", "after_triggers"}) {
      if (item.contains(key)) throw wrong(item, fmt::format("a change with when has no {}", key));
    }
    const std::string when = text(item, "when");
    (void)at(*item.get("when"), [&] { return Condition::parse(when); });
    return {when, count(item, "delay").value_or(0), flag(item, "repeat"), change(item)};
  }

  [[nodiscard]] Scenario scenario(const toml::table& item) const {
    allow_keys(item, {"name", "weight", "set", "inputs"}, "; parameters go inside set = { ... }");
    Scenario scenario{text(item, "name"),
                      number(item, "weight", 1),
                      settings(table(item, "set")),
                      {},
                      place(item)};
    take(item, "inputs", scenario.inputs);
    return scenario;
  }

  [[nodiscard]] std::vector<double> quantiles(const Entry& entry) const {
    std::vector<double> all;
    for (const std::string& each :
         entry.node->is_number() ? std::vector{typed(entry)} : list(entry)) {
      const std::optional<double> value = parse_number(each);
      if (!value) throw wrong(*entry.node, "quantiles must be numbers, as in [5, 50, 95]");
      all.push_back(*value);
    }
    return all;
  }

  [[nodiscard]] SweepSpec sweep(const toml::table& section) const {
    allow_keys(section,
               {"replicas", "vary", "scenarios", "quantiles", "keep_series", "mean_field", "pool",
                "plot", "figure"},
               "; parameters go inside vary = { ... }");
    SweepSpec sweep{count(section, "replicas", 1)};
    sweep.mean_fields = one_or_more(section, "mean_field");
    sweep.figure = {one_or_more(section, "plot"), text(section, "figure")};
    sweep.keep_series = flag(section, "keep_series");
    sweep.pool = flag(section, "pool");
    if (const toml::node* node = section.get("quantiles"))
      sweep.quantiles = quantiles({"quantiles", node});
    if (section["scenarios"].is_value()) {
      sweep.scenario_file = file({"scenarios", section.get("scenarios")});
    } else {
      for (const toml::table* item : tables(section, "scenarios"))
        sweep.scenarios.push_back(scenario(*item));
    }
    for (const Entry& entry : entries(table(section, "vary"))) {
      SweepAxis axis{.name = entry.key, .source = place(*entry.node), .folder = folder_};
      if (entry.node->is_array()) {
        axis.values = list(entry);
      } else {
        axis.text = typed(entry);
      }
      if (axis.values.empty() && axis.text.empty()) {
        throw wrong(*entry.node, entry.key + " has no values to vary over");
      }
      sweep.vary.push_back(std::move(axis));
    }
    return sweep;
  }
};

std::string syntax_hint(std::string_view text, uint64_t line) {
  for (; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (has("\u201c") || has("\u201d") || has("\u2018")) return "; use plain quotes, not curly ones";
  if (has("\u00a0")) return "; the line holds a no-break space, so type its spaces again";
  if (has("\\")) return "; put text with backslashes in 'single quotes'";
  if (!has("=") || has("\"") || has("'") || has("[") || has("{")) return "";
  return "; text goes in quotes, and numbers are written as in 0.5 or 1e-3";
}

}  // namespace

RunSpec parse_run_file(std::string_view text, const std::filesystem::path& file) {
  refuse_outsized_toml(text, file);
  try {
    return RunFileReader(file).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    const uint64_t line = error.source().begin.line;
    throw bad_line(
        file, line,
        fmt::format("not valid TOML ({}){}", error.description(), syntax_hint(text, line)));
  }
}

}  // namespace tessera::host
