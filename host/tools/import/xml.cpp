#include "host/tools/import/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "host/formats/text/words.hpp"

namespace tessera::host::ready {
namespace {

constexpr size_t deepest_element = 32;
constexpr size_t most_elements = 100'000;

struct Tree {
  XML_Parser expat;
  std::vector<Element> open{1};  ///< the first holds the root
  size_t elements = 0;
  std::string problem;

  // Exceptions must not pass through Expat.
  void stop(const char* cause) {
    problem = cause;
    XML_StopParser(expat, XML_FALSE);
  }
};

void begin_element(void* data, const XML_Char* name, const XML_Char** attributes) {
  Tree& tree = *static_cast<Tree*>(data);
  Element& element = tree.open.emplace_back(Element{name, XML_GetCurrentLineNumber(tree.expat)});
  for (; *attributes != nullptr; attributes += 2)
    element.attributes[attributes[0]] = trim(attributes[1]);
  if (tree.open.size() > deepest_element) tree.stop("elements are nested too deeply");
  if (++tree.elements > most_elements) tree.stop("there are too many elements");
}

void end_element(void* data, const XML_Char* /*name*/) {
  std::vector<Element>& open = static_cast<Tree*>(data)->open;
  open[open.size() - 2].children.push_back(std::move(open.back()));
  open.pop_back();
}

void add_text(void* data, const XML_Char* text, int length) {
  Tree& tree = *static_cast<Tree*>(data);
  Element& element = tree.open.back();
  if (element.text.empty()) element.text_line = XML_GetCurrentLineNumber(tree.expat);
  element.text.append(text, length);
}

}  // namespace

Error refusal_at(uint64_t line, std::string_view cause) {
  return bad_input(fmt::format("line {}: {}", line, cause));
}

const Element* Element::find(std::string_view child_name) const {
  const auto found = std::ranges::find(children, child_name, &Element::name);
  return found != children.end() ? &*found : nullptr;
}

const Element& Element::child(std::string_view child_name) const {
  if (const Element* found = find(child_name)) return *found;
  throw refusal(fmt::format("<{}> has no <{}>", name, child_name));
}

std::string Element::word(const std::string& attribute) const {
  if (attributes.contains(attribute)) return attributes.at(attribute);
  throw refusal(fmt::format("<{}> has no '{}'", name, attribute));
}

std::string Element::word_or(const std::string& attribute, const std::string& absent) const {
  return attributes.contains(attribute) ? attributes.at(attribute) : absent;
}

bool Element::truth_or(const std::string& attribute, bool absent, const std::string& known) const {
  if (!attributes.contains(attribute)) return absent;
  const std::string& typed = attributes.at(attribute);
  const auto truth_of = [&](const std::string& word) {
    if (word == "1" || word == "true") return true;
    if (word == "0" || word == "false") return false;
    throw refusal(fmt::format("{} is {}, neither true nor false", attribute, excerpt(typed)));
  };
  const bool meant = truth_of(lower_case(typed));
  if (typed == known || meant != truth_of(known)) return meant;
  throw refusal(
      fmt::format(R"({0}="{1}" is ambiguous, since Ready takes it as {2}; write {0}="{3}")",
                  attribute, typed, !meant, known));
}

double Element::number(const std::string& attribute) const {
  return number_in(word(attribute), attribute);
}

uint64_t Element::count(const std::string& attribute, uint64_t most) const {
  const std::optional<uint64_t> value = parse_count(word(attribute));
  if (value && *value <= most) return *value;
  throw refusal(fmt::format("{} must be a whole number up to {}, not {}", attribute, most,
                            excerpt(word(attribute))));
}

double Element::number_in(std::string_view typed, std::string_view what) const {
  std::string_view digits = trim(typed);
  if (digits.ends_with('f')) digits.remove_suffix(1);
  const std::optional<double> value = parse_number(digits);
  if (value && std::isfinite(*value)) return *value;
  throw refusal(fmt::format("{} must be a number, not {}", what, excerpt(trim(typed))));
}

Element parse_xml(std::string_view document) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat(XML_ParserCreate(nullptr),
                                                                      XML_ParserFree);
  if (!expat) throw std::bad_alloc();
  Tree tree{expat.get()};
  XML_SetUserData(expat.get(), &tree);
  XML_SetElementHandler(expat.get(), begin_element, end_element);
  XML_SetCharacterDataHandler(expat.get(), add_text);
  XML_SetEntityDeclHandler(expat.get(), [](void* data, auto...) {
    static_cast<Tree*>(data)->stop("XML entity declarations are not read");
  });
  if (XML_Parse(expat.get(), document.data(), static_cast<int>(document.size()), XML_TRUE) ==
      XML_STATUS_OK) {
    return std::move(tree.open.front().children.front());
  }
  throw refusal_at(XML_GetCurrentLineNumber(expat.get()),
                   !tree.problem.empty()
                       ? tree.problem
                       : fmt::format("the XML is cut off or broken: {}",
                                     XML_ErrorString(XML_GetErrorCode(expat.get()))));
}

}  // namespace tessera::host::ready
