// The part of Translator that guesses what was meant by a name without a meaning.
#include <algorithm>

#include "translator.hpp"
#include "vocabulary.hpp"

namespace tessera::equations {

void Translator::refuse_unknown(const Expression& expression) const {
  const std::string& name = expression.name;
  const auto refuse = [&](const auto&... hint) {
    source_.refuse(expression.place, "unknown name ", in_quotes(name), "; ", hint...);
  };
  const auto is_field = [&](const std::string& part) {
    return names_.find(part) != nullptr && names_.find(part)->kind == Name::Kind::field;
  };
  if (name == "e") refuse("for a power of Euler's number, write exp(...)");
  if (name == "i") refuse("write a complex field as two real ones; a cell's index is column, row");
  if (name == "r") refuse("it is the distance only in a kernel of convolve; give it a value");
  if (name == "dy" || name == "dz") refuse("cells are dx wide along every axis");
  if (name == "time") refuse("did you mean 't'?");
  if (name == "noise" || name == "normal" || name == "uniform") refuse("write ", name, "()");
  if (is_function(name)) refuse("a function needs brackets: write ", name, "(...)");
  if (name.starts_with("Δ") && is_field(name.substr(2)))
    refuse("did you mean lap(", name.substr(2), ")?");
  if (const std::size_t bar = name.rfind('_'); bar != name.npos) {
    const std::string before = name.substr(0, bar);
    const std::string after = name.substr(bar + 1);
    if (is_field(before) && (after == "x" || after == "y" || after == "z"))
      refuse("did you mean d_d", after, "(", before, ")?");
    if (is_field(before) && (after == "xx" || after == "yy" || after == "zz"))
      refuse("did you mean d2_d", after[0], "2(", before, ")?");
    if (is_field(after) && !closest_function(before).empty())
      refuse("did you mean ", closest_function(before), "(", after, ")?");
  }

  std::vector<std::string> candidates;
  for (const auto& [spelt, each] : names_.all()) candidates.push_back(spelt);
  candidates.insert(candidates.end(),
                    {"pi", "step", "Lx", "Ly", "Lz", "column", "row", "width", "height"});
  std::string closest = closest_name(spelt_out(name), candidates);
  if (const Name* meant = names_.find(closest)) closest = meant->text;
  if (name[0] == 'd' && is_field(name.substr(1)) && names_.find('D' + name.substr(1)) == nullptr) {
    refuse("a slope is written d_dx(", name.substr(1),
           "); to use a rate of change twice, make it a definition");
  }
  for (std::size_t cut = 1; cut < name.size(); ++cut) {
    const Name* left = names_.find(name.substr(0, cut));
    const Name* right = names_.find(name.substr(cut));
    if (left == nullptr || right == nullptr || (name[cut] & 0xC0) == 0x80) continue;
    const bool also = closest.size() >= name.size();
    refuse("did you mean ", also ? in_quotes(closest) + " or " : "", left->text, " * ", right->text,
           "?");
  }
  if (!closest.empty())
    refuse("did you mean ", in_quotes(closest), "? If not, add it to [parameters]");
  source_.refuse(expression.place, in_quotes(name), " has no equation and no value; write d", name,
                 "/dt = ..., next(", name, ") = ... or ", name,
                 " = ..., or add it to [parameters]");
}

void Translator::refuse_function(const Expression& call) const {
  const std::string& name = call.name;
  if (name == "next")
    source_.refuse(call.place, "next(...) stands only before the =; to share a value, define it");
  const bool is_value = names_.find(name) != nullptr || spelt_out(name) == "pi" || name.size() == 1;
  if (is_value && name != "dx") {
    source_.refuse(call.place, in_quotes(name), " is no function; for a product, write ", name,
                   " * (");
  }
  const std::string closest = closest_function(name);
  source_.refuse(call.place, "unknown function ", in_quotes(name),
                 closest.empty() ? "" : "; did you mean " + in_quotes(closest) + "?");
}

void Translator::check_unused_names() const {
  std::vector<std::string> unstarted;
  for (const auto& entry : names_.all()) {
    const Name& name = entry.second;
    if (name.kind == Name::Kind::field && name.statement != nullptr &&
        std::ranges::none_of(
            file_.start, [&](const Statement& each) { return names_.find(each.name) == &name; }))
      unstarted.push_back(name.text);
  }
  // Otherwise `u0 = 1` would make a fixed field, and leave u at 0.
  for (const Statement& statement : file_.start) {
    const Name& name = *names_.find(statement.name);
    if (name.kind != Name::Kind::field || name.statement != nullptr || used_.contains(&name) ||
        names_.options_of(name) != nullptr)
      continue;
    if (const std::string meant = closest_name(name.text, unstarted); !meant.empty()) {
      source_.refuse(statement.place, in_quotes(name.text),
                     " has no equation, and nothing uses it; did you mean ", in_quotes(meant), "?");
    }
  }
  for (const auto& [name, place] : file_.parameter_places) {
    if ((name == "steps" || name == "dimensions") && !used_.contains(names_.find(name)))
      source_.refuse(place, name, " belongs in [model]; move it above [parameters]");
  }
}

}  // namespace tessera::equations
