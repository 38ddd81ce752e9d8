#include <algorithm>
#include <utility>

#include "src/model/usage_rules.hpp"

namespace tessera {
namespace {

thread_local UsageRules described_usage;

}  // namespace

Usage::Usage(const Description& description, tessera_usage& query)
    : description_(description),
      query_(query),
      values_(description, {query.values, query.value_count}) {}

bool Usage::has_file(std::string_view parameter) const { return !values_.text(parameter).empty(); }

bool Usage::has_input(std::string_view field) const {
  const char* const* const end = query_.inputs + query_.input_count;
  return std::find(query_.inputs, end, field) != end;
}

void Usage::unused(std::initializer_list<std::string_view> parameters, const std::string& reason) {
  const auto& declared = description_.data().parameters;
  for (const std::string_view name : parameters) {
    const auto found = std::ranges::find_if(
        declared, [name](const Parameter& each) { return each.data().name == name; });
    if (found == declared.end())
      throw failed("the model calls a parameter '", name, "' unused that it never declared");
    query_.unused(query_.context, found - declared.begin(), reason.c_str());
  }
}

void Usage::ends(bool by_itself) {
  query_.ending = by_itself ? TESSERA_ENDING_EXPECTED : TESSERA_ENDING_NEVER;
}

void describe_usage(std::function<void(Usage&)> rule) {
  described_usage.push_back(std::move(rule));
}

UsageRules usage_rules_from(const std::function<void()>& describe) {
  described_usage.clear();
  describe();
  return std::exchange(described_usage, {});
}

}  // namespace tessera
