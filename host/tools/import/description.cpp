#include "host/tools/import/description.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "host/formats/text/words.hpp"
#include "host/tools/import/terms.hpp"

namespace tessera::host::ready {
namespace {

constexpr size_t longest_tag = 1000;
constexpr size_t longest_entity = 10;

std::string address_in(std::string_view tag) {
  const size_t quote = tag.find_first_of("\"'", tag.find("href"));
  if (quote == std::string_view::npos) return "";
  const std::string_view rest = tag.substr(quote + 1);
  const std::string_view address = rest.substr(0, rest.find(tag[quote]));
  return address.starts_with("http") ? std::string(address) : "";
}

std::string without_tags(std::string_view html) {
  static const std::map<std::string, std::string> tags = {
      {"p", "\n\n"},  {"br", "\n"}, {"li", "\n- "}, {"tr", "\n"}, {"td", " "},   {"sub", "_"},
      {"sup", "^"},   {"a", ""},    {"b", ""},      {"i", ""},    {"u", ""},     {"em", ""},
      {"strong", ""}, {"tt", ""},   {"code", ""},   {"pre", ""},  {"ul", ""},    {"ol", ""},
      {"table", ""},  {"th", " "},  {"font", ""},   {"img", ""},  {"center", ""}};
  std::string text;
  std::string address;
  while (!html.empty()) {
    const size_t end =
        html[0] == '<' ? html.substr(0, longest_tag).find('>') : std::string_view::npos;
    const bool closes = html.starts_with("</");
    const std::string_view tag =
        end != std::string_view::npos ? html.substr(0, end).substr(closes ? 2 : 1) : "";
    const auto known = tags.find(lower_case(tag.substr(0, tag.find_first_of(" /\n"))));
    if (known == tags.end()) {
      text += html[0];
      html.remove_prefix(1);
      continue;
    }
    if (!closes) text += known->second;
    if (known->first == "a" && closes && !address.empty() && !text.ends_with(address))
      text += " (" + address + ")";
    if (known->first == "a") address = address_in(tag);
    html.remove_prefix(end + 1);
  }
  return text;
}

// One that is not listed, such as &alpha;, reads well enough by its name.
std::string without_entities(std::string_view html) {
  static const std::map<std::string_view, const char*> signs = {
      {"amp", "&"},  {"lt", "<"},   {"gt", ">"},    {"quot", "\""},
      {"apos", "'"}, {"nbsp", " "}, {"ndash", "-"}, {"mdash", "-"}};
  std::string text;
  while (!html.empty()) {
    const size_t end =
        html[0] == '&' ? html.substr(0, longest_entity).find(';') : std::string_view::npos;
    const std::string_view name = end != std::string_view::npos ? html.substr(1, end - 1) : "";
    const uint64_t code = name.starts_with('#') ? parse_count(name.substr(1)).value_or(0) : 0;
    if (code >= ' ' && code < 0xD800) {
      append_utf8(text, code);
    } else if (!name.empty() && std::ranges::all_of(name, is_name_letter)) {
      text += signs.contains(name) ? signs.at(name) : name;
    } else {
      text += html[0];
      html.remove_prefix(1);
      continue;
    }
    html.remove_prefix(end + 1);
  }
  return text;
}

}  // namespace

std::string plain_description(std::string_view html) {
  std::istringstream lines(without_entities(without_tags(html)));
  std::string text;
  bool after_gap = false;
  for (std::string line; std::getline(lines, line);) {
    const std::string_view words = trim(line);
    if (!words.empty())
      text.append(after_gap && !text.empty() ? "\n" : "").append(words).append("\n");
    after_gap = words.empty();
  }
  return text;
}

}  // namespace tessera::host::ready
