#include "host/tools/import/opencl.hpp"

#include <algorithm>
#include <utility>

#include "host/formats/text/words.hpp"

namespace tessera::host::ready {

bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_type(const std::string& word) {
  return is_among(word, {"float", "float4", "double", "double4", "int"});
}

int rank_of(const std::string& symbol) {
  if (is_among(symbol, {"||", "&&"})) return symbol == "||" ? 1 : 2;
  if (is_among(symbol, {"==", "!="})) return 3;
  if (is_among(symbol, {"<", "<=", ">", ">="})) return 4;
  if (is_among(symbol, {"+", "-"})) return 5;
  return is_among(symbol, {"*", "/", "%"}) ? 6 : 0;
}

int64_t folded(int64_t a, const std::string& symbol, int64_t b) {
  if (symbol == "/") return a / b;
  if (symbol == "%") return a % b;
  const std::pair<const char*, int64_t> results[] = {{"+", a + b},
                                                     {"-", a - b},
                                                     {"*", a * b},
                                                     {"<", a < b},
                                                     {"<=", a <= b},
                                                     {">", a > b},
                                                     {">=", a >= b},
                                                     {"==", a == b},
                                                     {"!=", a != b},
                                                     {"&&", a != 0 && b != 0},
                                                     {"||", a != 0 || b != 0}};
  return std::ranges::find(results, symbol, &std::pair<const char*, int64_t>::first)->second;
}

std::optional<Term> function_of(const std::string& name, const std::vector<Term>& given) {
  const auto is = [&](size_t count, std::initializer_list<std::string_view> names) {
    return given.size() == count && is_among(name, names);
  };
  if (is(1, {"exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "cbrt"}) ||
      is(1, {"sin", "cos", "tan", "asin", "acos", "atan"}) ||
      is(1, {"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}) ||
      is(1, {"sign", "floor", "ceil", "round", "trunc"}) ||
      is(2, {"atan2", "min", "max", "fmod", "hypot"})) {
    return called(name, given);
  }
  if (is(1, {"fabs"})) return called("abs", given);
  // These pass over a NaN, and patterns rely on it. The language's min and max do if it comes last.
  if (is(3, {"clamp"})) return called("min", {given[2], called("max", {given[1], given[0]})});
  if (is(2, {"fmin", "fmax"})) {
    if (parse_number(given[0].text)) return called(name.substr(1), given);
    if (parse_number(given[1].text)) return called(name.substr(1), {given[1], given[0]});
    return called("if",
                  {joined(given[0], "==", given[0]), called(name.substr(1), given), given[1]});
  }
  if (is(2, {"pow", "powr", "pown"})) return joined(given[0], "^", given[1]);
  if (is(1, {"exp2", "exp10"})) return joined({name.substr(3)}, "^", given[0]);
  if (is(1, {"rsqrt"})) return joined({"1"}, "/", called("sqrt", given));
  if (is(2, {"step"})) return joined(given[1], ">=", given[0]);
  if (is(3, {"mad", "fma"})) return joined(joined(given[0], "*", given[1]), "+", given[2]);
  if (is(3, {"mix"}))
    return joined(given[0], "+", joined(joined(given[1], "-", given[0]), "*", given[2]));
  if (is(3, {"smoothstep"})) {
    const Term way = joined(joined(given[2], "-", given[0]), "/", joined(given[1], "-", given[0]));
    const Term share = called("clamp", {way, {"0"}, {"1"}});
    return joined(joined(share, "^", {"2"}), "*", joined({"3"}, "-", joined({"2"}, "*", share)));
  }
  return std::nullopt;
}

}  // namespace tessera::host::ready
