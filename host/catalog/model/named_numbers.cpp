#include "host/catalog/model/named_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"
#include "tessera/ext/names.h"

namespace tessera::host {
namespace {

bool may_be_in_a_name(unsigned char byte) {
  return byte >= 0x80 || byte == '_' || is_digit(byte) ||
         ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

bool is_a_name(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && std::ranges::all_of(word, may_be_in_a_name);
}

/// Calls visit(name, number) with views into the text.
template <typename Visit>
void for_each_definition(std::string_view text, const Visit& visit) {
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find_first_of(";\r\n", begin), text.size());
    const std::string_view clause = text.substr(begin, end - begin);
    const size_t equals = clause.find('=');
    const std::string_view name = trim(clause.substr(0, equals));
    if (equals != std::string_view::npos && is_a_name(name)) {
      const std::string_view number = trim(clause.substr(equals + 1));
      if (parse_number(number)) visit(name, number);
    }
    begin = end + 1;
  }
}

}  // namespace

std::optional<size_t> naming_parameter(const ModelDescriptor& model) {
  for (size_t index = 0; index < model.parameters.size(); ++index) {
    const Parameter& parameter = model.parameters[index];
    if (parameter.type == ParameterType::text &&
        (parameter.flags & TESSERA_PARAMETER_NAMES_NUMBERS) != 0) {
      return index;
    }
  }
  return std::nullopt;
}

bool may_name_a_number(const ModelDescriptor& model, std::string_view key) {
  return naming_parameter(model) && is_a_name(key) && !index_of(model.parameters, key) &&
         (key != "size" || !index_of(model.parameters, "height"));
}

std::vector<Setting> named_numbers(std::string_view text) {
  std::vector<Setting> numbers;
  for_each_definition(text, [&](std::string_view name, std::string_view number) {
    numbers.push_back({std::string(name), std::string(number)});
  });
  return numbers;
}

std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), may_be_in_a_name);
    const std::string word(begin, end);
    if (is_a_name(word) && std::ranges::count(names, word) == 0) names.push_back(word);
    begin = std::find_if(end, text.end(), may_be_in_a_name);
  }
  return names;
}

std::string with_named_number(std::string text, const std::string& name,
                              const std::string& number) {
  std::string_view old;
  for_each_definition(text, [&](std::string_view defined, std::string_view value) {
    if (defined == name) old = value;
  });
  if (!old.empty()) return text.replace(old.data() - text.data(), old.size(), number);
  return fmt::format("{}{} {} = {}", text, text.ends_with(';') ? "" : ";", name, number);
}

Parameter parameter_named(const ModelDescriptor& model, const std::string& key) {
  const Parameter& found = model.parameters[parameters_named(model, key).front()];
  if (!may_name_a_number(model, key)) return found;
  return {.name = key,
          .help = "Named in " + found.name,
          .default_value = {Origin::by_default},
          .maximum = 1,
          .flags = found.flags & TESSERA_PARAMETER_LIVE};
}

std::string format_key(const ModelDescriptor& model, const Values& values, const std::string& key) {
  const size_t index = parameters_named(model, key).front();
  if (!may_name_a_number(model, key)) return format_value(model.parameters[index], values[index]);
  const std::vector<Setting> numbers = named_numbers(values[index].text);
  const auto place = index_of(numbers, key);
  return place ? numbers[*place].value : "";
}

}  // namespace tessera::host
