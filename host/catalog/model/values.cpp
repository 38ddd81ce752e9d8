#include "host/catalog/model/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <span>

#include "host/base/names.hpp"
#include "host/catalog/model/named_numbers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr double largest_exact_integer = 0x1p53;

Error not_a(std::string_view name, std::string_view wanted, std::string_view text) {
  const bool comma = wanted.ends_with("number") && text.find(',') != std::string_view::npos;
  return bad_input(fmt::format("{} must be {}, not {}{}", name, wanted, excerpt(text),
                               comma ? "; write numbers without commas, as in 0.5 or 1000" : ""));
}

template <typename Integer>
std::optional<Integer> parse_digits(std::string_view text, int base = 10) {
  Integer number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  const std::string digits = without_underscores(text);
  if (const auto number = parse_digits<int64_t>(digits)) return number;
  const auto real = parse_number(digits);
  if (!real || *real != std::floor(*real) || std::abs(*real) > largest_exact_integer) return {};
  return static_cast<int64_t>(*real);
}

std::optional<int64_t> parse_boolean(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "off" || word == "0") return 0;
  return std::nullopt;
}

std::optional<int64_t> parse_color(std::string_view text) {
  const bool has_hash = text.starts_with('#');
  text.remove_prefix(has_hash ? 1 : text.starts_with("0x") ? 2 : 0);
  if (has_hash && text.size() == 3) {
    return parse_digits<uint32_t>(fmt::format("{0}{0}{1}{1}{2}{2}", text[0], text[1], text[2]), 16);
  }
  return text.size() == 6 ? parse_digits<uint32_t>(text, 16) : std::nullopt;
}

int64_t parse_choice(const Parameter& parameter, std::string_view text) {
  const auto loosely = [](std::string_view word) {
    std::string loose = lower_case(word);
    std::replace(loose.begin(), loose.end(), '_', '-');
    return loose;
  };
  const std::vector<std::string>& choices = parameter.choices;
  auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end()) {
    found = std::find_if(choices.begin(), choices.end(), [&](const std::string& choice) {
      return loosely(choice) == loosely(text);
    });
  }
  if (found != choices.end()) return found - choices.begin();
  throw bad_input(
      fmt::format("{} cannot be {}; {}", parameter.name, excerpt(text), suggest(text, choices)));
}

int64_t parse_integral(const Parameter& parameter, std::string_view text) {
  const auto required = [&](std::optional<int64_t> number, const std::string& wanted) {
    if (!number) throw not_a(parameter.name, wanted, text);
    return *number;
  };
  switch (parameter.type) {
    case ParameterType::boolean:
      return required(parse_boolean(text), "true or false");
    case ParameterType::choice:
      return parse_choice(parameter, text);
    case ParameterType::color:
      return required(parse_color(text), "a colour such as #6e826e");
    default:
      if (std::abs(parse_number(text).value_or(0)) >= 0x1p63) {
        throw bad_input(fmt::format("{} = {} is too large", parameter.name, text));
      }
      return required(parse_integer(text), "a whole number");
  }
}

bool holds_text(const Parameter& parameter) {
  return parameter.type == ParameterType::text || parameter.is_file();
}

bool lies_in_range(const Parameter& parameter, const Value& value) {
  const auto within = [&](long double low, long double high) {
    return value.integer >= low && value.integer <= high;
  };
  switch (parameter.type) {
    case ParameterType::boolean:
      return within(0, 1);
    case ParameterType::integer:
      return within(parameter.minimum, parameter.maximum);
    case ParameterType::real:
      return std::isfinite(value.real) && value.real >= parameter.minimum &&
             value.real <= parameter.maximum;
    case ParameterType::choice:
      return within(0, static_cast<long double>(parameter.choices.size()) - 1);
    case ParameterType::color:
      return within(0, 0xffffff);
    default:
      return true;
  }
}

Error no_such_parameter(const ModelDescriptor& model, std::string_view key,
                        const std::vector<Setting>& numbers = {}) {
  std::vector<std::string> names = names_of(model.parameters);
  if (index_of(model.parameters, "width")) names.emplace_back("size");
  for (const Setting& number : numbers) names.push_back(number.name);
  const bool is_option = key == "steps" || key == "seed" || key == "replica" || key == "preset";
  return bad_input(fmt::format(
      "{} has no parameter {}; {}", model.name, excerpt(key),
      is_option ? fmt::format("use --{0}, or put {0} above [parameters] in a run file", key)
                : suggest(key, names)));
}

/// A later text that gives the number a value wins.
void apply_named_number(const ModelDescriptor& model, const Setting& setting,
                        std::span<const Setting> later, Values& values) {
  const size_t index = parameters_named(model, setting.name).front();
  const std::string& text = values.at(index).text;
  const std::vector<Setting> numbers = named_numbers(text);
  if (std::ranges::count(names_in(text), setting.name) == 0)
    throw no_such_parameter(model, setting.name, numbers);
  const Parameter parameter = parameter_named(model, setting.name);
  const std::string number = format_value(parameter, parse_value(parameter, setting.value));
  const auto overrules = [&](const Setting& other) {
    return other.name == model.parameters[index].name &&
           index_of(named_numbers(other.value), setting.name);
  };
  if (std::ranges::any_of(later, overrules)) return;
  values[index] = {.origin = Origin::given, .text = with_named_number(text, setting.name, number)};
}

void apply_setting(const ModelDescriptor& model, const Setting& setting, Values& values) {
  for (const size_t index : parameters_named(model, setting.name)) {
    const Parameter& parameter = model.parameters[index];
    Value value = parse_value(parameter, setting.value);
    if (setting.was_default && parameter.default_value.is_set() &&
        format_value(parameter, value) == format_value(parameter, parameter.default_value)) {
      continue;
    }
    if (parameter.is_file() && !value.text.empty()) {
      value.text = typed_path(value.text, setting.folder);
    }
    values.at(index) = std::move(value);
  }
}

}  // namespace

Value parse_value(const Parameter& parameter, std::string_view text) {
  text = trim(text);
  if (text.empty() && !parameter.default_value.is_set()) return {};
  Value value{Origin::given};
  if (holds_text(parameter)) {
    value.text = text;
  } else if (parameter.type == ParameterType::real) {
    const auto number = parse_number(without_underscores(text));
    if (!number || !std::isfinite(*number)) throw not_a(parameter.name, "a finite number", text);
    value.real = *number;
  } else {
    value.integer = parse_integral(parameter, text);
  }
  check_value(parameter, value);
  return value;
}

void check_value(const Parameter& parameter, const Value& value) {
  if (!value.is_set() || lies_in_range(parameter, value)) return;
  const std::string number = parameter.type == ParameterType::real ? format_number(value.real)
                                                                   : std::to_string(value.integer);
  const std::string range = format_range(parameter);
  throw bad_input(fmt::format("{} = {} is out of range{}{}", parameter.name, number,
                              range.empty() ? "" : "; it must be ", range));
}

std::string format_value(const Parameter& parameter, const Value& value) {
  if (!value.is_set()) return {};
  switch (parameter.type) {
    case ParameterType::boolean:
      return value.integer != 0 ? "true" : "false";
    case ParameterType::integer:
      return std::to_string(value.integer);
    case ParameterType::real:
      return format_number(value.real);
    case ParameterType::choice:
      return parameter.choices.at(value.integer);
    case ParameterType::color:
      return fmt::format("#{:06x}", value.integer);
    default:
      return value.text;
  }
}

std::string format_range(const Parameter& parameter) {
  if (parameter.type == ParameterType::choice) return join(parameter.choices);
  if (!parameter.is_number()) return {};
  // Plugins also write "no limit" as the largest value of their type.
  const double limitless = parameter.type == ParameterType::integer ? 0x1p62 : 1e38;
  const bool has_minimum = parameter.minimum > -limitless;
  const bool has_maximum = parameter.maximum < limitless;
  const std::string minimum = format_number(parameter.minimum);
  const std::string maximum = format_number(parameter.maximum);
  if (has_minimum && has_maximum) return minimum + " to " + maximum;
  if (has_minimum) return "at least " + minimum;
  return has_maximum ? "at most " + maximum : "";
}

Setting parse_setting(std::string_view text, const std::string& source) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw bad_input(fmt::format("{} takes KEY=VALUE, not {}", source, excerpt(text)));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1)), source};
}

std::vector<size_t> parameters_named(const ModelDescriptor& model, std::string_view key) {
  if (const auto index = index_of(model.parameters, key)) return {*index};
  const auto width = index_of(model.parameters, "width");
  const auto height = index_of(model.parameters, "height");
  if (key == "size" && width) {
    if (!height) return {*width};
    if (model.has_depth) return {*width, *height, *height + 1};
    return {*width, *height};
  }
  const std::optional<size_t> naming = naming_parameter(model);
  if (naming && may_name_a_number(model, key)) return {*naming};
  throw no_such_parameter(model, key);
}

Values default_values(const ModelDescriptor& model) {
  Values values;
  for (const Parameter& parameter : model.parameters) values.push_back(parameter.default_value);
  return values;
}

void apply_settings(const ModelDescriptor& model, const std::vector<Setting>& settings,
                    Values& values) {
  // Named numbers come last, since their text may be given after them.
  for (const bool numbers : {false, true}) {
    for (auto setting = settings.begin(); setting != settings.end(); ++setting) {
      if (may_name_a_number(model, setting->name) != numbers) continue;
      try {
        numbers ? apply_named_number(model, *setting, {setting + 1, settings.end()}, values)
                : apply_setting(model, *setting, values);
      } catch (const Error& error) {
        throw located(setting->source, error);
      }
    }
  }
}

Values resolve_values(const ModelDescriptor& model, const std::string& preset,
                      const std::vector<Setting>& settings) {
  Values values = default_values(model);
  if (!preset.empty()) {
    const auto index = index_of(model.presets, preset);
    if (!index) {
      throw bad_input(fmt::format("{} has no preset {}; {}", model.name, excerpt(preset),
                                  suggest(preset, names_of(model.presets))));
    }
    apply_settings(model, model.presets[*index].settings, values);
  }
  apply_settings(model, settings, values);
  return values;
}

std::vector<Setting> settings_of(const ModelDescriptor& model, const Values& values) {
  std::vector<Setting> settings;
  for (size_t index = 0; index < model.parameters.size(); ++index) {
    const Parameter& parameter = model.parameters[index];
    const Value& value = values.at(index);
    if (!value.is_set()) continue;
    settings.push_back({.name = parameter.name,
                        .value = format_value(parameter, value),
                        .was_default = value == parameter.default_value});
  }
  return settings;
}

uint64_t parse_whole_number(std::string_view text, std::string_view name, uint64_t minimum) {
  text = trim(text);
  const auto count = parse_digits<uint64_t>(without_underscores(text));
  const auto integer = parse_integer(text);
  if (!count && !integer) throw not_a(name, "a whole number", text);
  const uint64_t number = count ? *count : static_cast<uint64_t>(*integer);
  if (number < minimum || (!count && *integer < 0)) {
    throw bad_input(fmt::format("{} must be at least {}, not {}", name, minimum, text));
  }
  return number;
}

std::filesystem::path typed_path(std::string_view text, const std::filesystem::path& folder) {
  const char* home = std::getenv("HOME");
  const std::filesystem::path path = text.starts_with("~/") && home != nullptr
                                         ? std::filesystem::path(home) / text.substr(2)
                                         : folder / text;
  if (path.empty()) throw bad_input("a file's name cannot be empty");
  // Only the folder is resolved: a link to a file keeps its own name and its neighbours.
  std::error_code trouble;
  const std::filesystem::path whole = absolute(path);
  const std::filesystem::path parent = weakly_canonical(whole.parent_path(), trouble);
  return trouble ? whole : parent / whole.filename();
}

Error located(const std::string& source, const Error& error) {
  return {error.kind(), source.empty() ? error.what() : source + ": " + error.what()};
}

}  // namespace tessera::host
