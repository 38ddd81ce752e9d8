#include "host/catalog/spec/setting_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/log.hpp"
#include "host/base/names.hpp"
#include "host/catalog/model/named_numbers.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/table.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view input_prefix = "input.";
constexpr std::string_view parameter_prefix = "parameter.";

// A model may have both `D` and `d`, so case counts wherever it tells names apart.
std::optional<std::string> name_meant(const std::string& heading,
                                      const std::vector<std::string>& names) {
  if (std::ranges::count(names, heading) > 0) return heading;
  const auto loosely = [](const std::string& name) {
    std::string loose = lower_case(name);
    std::ranges::replace(loose, ' ', '_');
    return loose;
  };
  if (std::ranges::count(names, loosely(heading), loosely) != 1) return std::nullopt;
  return *std::ranges::find(names, loosely(heading), loosely);
}

class SettingTable {
 public:
  /// `own` are the columns that are no parameters. `input.` stands for all that begin with it,
  /// or with an input's option, as `band.fuel` does.
  SettingTable(const InputFile& input, const ModelDescriptor& model, const RunSpec& spec,
               std::vector<std::string> own, TableRules rules)
      : file_(input.file), model_(model), own_(std::move(own)), table_(read_table(input, rules)) {
    if (const auto naming = naming_parameter(model)) {
      numbers_ = names_in(resolve_values(model, spec.preset, spec.parameters)[*naming].text);
      const auto column = std::ranges::find(table_.columns, model.parameters[*naming].name);
      for (size_t row = 0; column != table_.columns.end() && row < rows(); ++row) {
        std::ranges::move(names_in(cell(row, column - table_.columns.begin(), false)),
                          std::back_inserter(numbers_));
      }
    }
    table_.remarks.tell_of(file_.string());
    if (table_.lines.empty()) throw bad_file(file_, "the table has a header, but no rows");
    std::set<std::tuple<Role, std::string, const InputOption*>> seen;
    for (size_t column = 0; column < table_.columns.size(); ++column) {
      const Column& found = columns_.emplace_back(identify(column));
      if (found.role != Role::ignored && !seen.emplace(found.role, found.name, found.option).second)
        throw bad_file(file_, fmt::format("two columns give {}", found.name));
    }
    if (std::ranges::count(columns_, Role::parameter, &Column::role) +
            std::ranges::count(columns_, Role::input, &Column::role) ==
        0) {
      throw bad_file(file_, fmt::format("no column is a parameter of {}; it has {}", model.name,
                                        join(names_of(model.parameters))));
    }
  }

  [[nodiscard]] size_t rows() const { return table_.lines.size(); }
  [[nodiscard]] std::string place(size_t row) const {
    return fmt::format("{}, line {}", file_.string(), table_.lines[row]);
  }

  /// None if the table lacks the column.
  [[nodiscard]] std::optional<std::string> own(size_t row, std::string_view name,
                                               bool is_number) const {
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].role == Role::own && columns_[column].name == name)
        return cell(row, column, is_number);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Setting> settings(size_t row) const {
    std::vector<Setting> all;
    for (size_t column = 0; column < columns_.size(); ++column) {
      const std::string& name = columns_[column].name;
      if (columns_[column].role != Role::parameter) continue;
      const std::string value = cell(row, column, parameter_named(model_, name).is_number());
      if (!value.empty()) all.push_back({name, value, place(row), file_.parent_path()});
    }
    return all;
  }

  [[nodiscard]] std::vector<InputFile> inputs(size_t row) const {
    std::vector<InputFile> all;
    for (size_t column = 0; column < columns_.size(); ++column) {
      const auto& [role, name, option] = columns_[column];
      const bool is_number =
          option != nullptr && std::string_view(option->form).ends_with("=VALUE");
      const std::string value = cell(row, column, is_number);
      if (role != Role::input || value.empty()) continue;
      InputFile& input = input_named(all, name);
      if (option != nullptr) {
        input.*option->member = value;
      } else {
        input.file = typed_path(value, file_.parent_path());
      }
    }
    return all;
  }

 private:
  enum class Role { ignored, own, parameter, input };
  struct Column {
    Role role = Role::ignored;
    std::string name;
    const InputOption* option = nullptr;  ///< of an input; null for its file
  };

  // As it would be typed. R writes NA for an empty cell.
  [[nodiscard]] std::string cell(size_t row, size_t column, bool is_number) const {
    const size_t index = row * table_.columns.size() + column;
    std::string text = table_.cells[index];
    if (is_number && !std::isnan(table_.numbers[index])) std::ranges::replace(text, ',', '.');
    return is_number && text == "NA" ? "" : text;
  }

  [[nodiscard]] Column identify(size_t column) const {
    const std::string& heading = table_.columns[column];
    const std::string lower = lower_case(heading);
    if (heading.empty()) {
      // Pandas and R number the rows in a first column without a name.
      for (size_t row = 0; column > 0 && row < rows(); ++row) {
        if (!cell(row, column, false).empty())
          throw bad_file(file_, fmt::format("column {} has values, but no name", column + 1));
      }
      return {};
    }
    if (lower.starts_with(input_prefix) && std::ranges::count(own_, input_prefix) > 0) {
      const std::string field = heading.substr(input_prefix.size());
      return {Role::input, name_meant(field, names_of(model_.fields)).value_or(field)};
    }
    std::vector<std::string> names = names_of(model_.parameters);
    for (const InputOption& option : input_options) {
      const std::string prefix = std::string(option.key) + ".";
      if (!lower.starts_with(prefix) || std::ranges::count(own_, input_prefix) == 0) continue;
      std::ranges::move(names_of(model_.fields), std::back_inserter(names));
      const std::string name = heading.substr(prefix.size());
      return {Role::input, name_meant(name, names).value_or(name), &option};
    }
    if (index_of(model_.parameters, "width") && index_of(model_.parameters, "height") &&
        !index_of(model_.parameters, "size"))
      names.emplace_back("size");
    const bool is_marked = lower.starts_with(parameter_prefix);
    const std::string name = heading.substr(is_marked ? parameter_prefix.size() : 0);
    const std::optional<std::string> parameter = name_meant(name, names);
    if (std::ranges::count(own_, lower) > 0) {
      if (parameter) {
        warn(fmt::format("{0}: the column {1} does not set the parameter {2}; {3}{2} would",
                         file_.string(), excerpt(heading), *parameter, parameter_prefix));
      }
      return {Role::own, lower};
    }
    if (parameter) return {Role::parameter, *parameter};
    if (const auto number = name_meant(name, numbers_)) return {Role::parameter, *number};
    names.insert(names.end(), own_.begin(), own_.end());
    std::erase(names, input_prefix);
    const std::string cause =
        fmt::format("the column {} is no parameter of {}", excerpt(heading), model_.name);
    if (index_of(model_.fields, name) && std::ranges::count(own_, input_prefix) > 0)
      throw bad_file(file_, fmt::format("{}; for input files, name it input.{}", cause, name));
    if (is_marked || nearest_name(name, names))
      throw bad_file(file_, cause + "; " + suggest(name, names));
    warn(fmt::format("{}: {}, and is left out", file_.string(), cause));
    return {};
  }

  std::filesystem::path file_;
  const ModelDescriptor& model_;
  std::vector<std::string> own_;
  Table table_;
  std::vector<std::string> numbers_;  ///< the words that may name one
  std::vector<Column> columns_;
};

std::vector<Change> read_changes(const std::filesystem::path& file, const ModelDescriptor& model,
                                 const RunSpec& spec) {
  const SettingTable table(with_options(spec.inputs, changes_input, file), model, spec, {"step"},
                           {.keeps_case = true});
  std::vector<Change> changes;
  for (size_t row = 0; row < table.rows(); ++row) {
    const std::optional<std::string> step = table.own(row, "step", true);
    if (!step) throw bad_file(file, "a table of changes needs a column named step");
    try {
      changes.push_back(
          {parse_whole_number(*step, "step"), table.settings(row), {}, table.place(row)});
    } catch (const Error& error) {
      throw located(table.place(row), error);
    }
  }
  return changes;
}

}  // namespace

RunSpec with_change_tables_read(RunSpec spec, const ModelDescriptor& model) {
  if (spec.change_tables.empty()) return spec;
  std::vector<Change> changes;
  for (const std::filesystem::path& file : spec.change_tables)
    std::ranges::move(read_changes(file, model, spec), std::back_inserter(changes));
  std::ranges::move(spec.changes, std::back_inserter(changes));
  std::ranges::stable_sort(changes, {}, &Change::step);
  spec.changes = std::move(changes);
  spec.change_tables.clear();
  return spec;
}

std::vector<Scenario> read_scenarios(const RunSpec& spec, const ModelDescriptor& model) {
  const SettingTable table(with_options(spec.inputs, scenarios_input, spec.sweep.scenario_file),
                           model, spec, {"scenario", "weight", std::string(input_prefix)},
                           {.keeps_case = true, .rows_have_names = true});
  std::vector<Scenario> scenarios;
  for (size_t row = 0; row < table.rows(); ++row) {
    const std::string typed = table.own(row, "weight", true).value_or("1");
    const std::optional<double> weight = parse_number(typed);
    if (!weight)
      throw located(table.place(row), bad_input("weight must be a number, not " + excerpt(typed)));
    scenarios.push_back({table.own(row, "scenario", false).value_or(""), *weight,
                         table.settings(row), table.inputs(row), table.place(row)});
  }
  return scenarios;
}

}  // namespace tessera::host
