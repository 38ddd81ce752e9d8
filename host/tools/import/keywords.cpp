#include "host/tools/import/keywords.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host::ready {
namespace {

constexpr int farthest_neighbour = 10;
constexpr std::string_view axis_letters = "xyz";

// As in "usw" or "n2e": up or down, north or south, east or west, each with an optional distance.
std::optional<std::array<int, 3>> offset_named(std::string_view name) {
  constexpr const char* letters[] = {"ew", "ns", "ud"};
  std::array<int, 3> offset{};
  if (name.empty()) return std::nullopt;
  for (int axis = 2; axis >= 0 && !name.empty(); --axis) {
    if (name[0] != letters[axis][0] && name[0] != letters[axis][1]) continue;
    const size_t end = std::min(name.find_first_not_of("0123456789", 1), name.size());
    const uint64_t distance = end == 1 ? 1 : parse_count(name.substr(1, end - 1)).value_or(0);
    if (distance == 0 || distance > farthest_neighbour) return std::nullopt;
    offset[axis] = static_cast<int>(distance) * (name[0] == letters[axis][0] ? 1 : -1);
    name.remove_prefix(end);
  }
  return name.empty() ? std::optional(offset) : std::nullopt;
}

}  // namespace

Keywords::Keywords(const Extents& size, size_t chemicals, Accuracy accuracy, Equations& equations)
    : size_(size),
      dimensions_(size[2] > 1   ? 3
                  : size[1] > 1 ? 2
                                : 1),
      accuracy_(accuracy),
      equations_(equations) {
  for (size_t index = 0; index < chemicals; ++index) {
    const std::string name(1, static_cast<char>('a' + index));
    chemicals_.emplace_back(name, Term{equations_.claim(name)});
  }
}

std::optional<size_t> Keywords::chemical(const std::string& name) const {
  for (size_t index = 0; index < chemicals_.size(); ++index) {
    if (chemicals_[index].first == name) return index;
  }
  return std::nullopt;
}

std::string Keywords::add_parameter(const std::string& name) {
  std::string own = name == "timestep" ? "dt" : name == "dx" ? name : equations_.claim(name);
  parameters_[name] = {own};
  return own;
}

std::optional<Term> Keywords::parameter(const std::string& name) const {
  const auto found = parameters_.find(name);
  return found != parameters_.end() ? std::optional(found->second) : std::nullopt;
}

Term Keywords::position(int axis) {
  if (axis >= dimensions_) return {"0"};
  constexpr const char* shares[] = {"column / width", "(height - 1 - row) / height",
                                    "layer / depth"};
  const std::string name = fmt::format("_{}_pos", axis_letters[axis]);
  if (!defined_.contains(name)) defined_[name] = equations_.define(name, {shares[axis]});
  return defined_[name];
}

std::optional<Term> Keywords::find(const std::string& name) {
  if (auto found = parameter(name)) return found;
  if (name == "dx") return Term{name};
  if (name == "M_PI" || name == "M_PI_F") return Term{"pi"};
  if (!name.starts_with('_') && defined_.contains(name)) return defined_[name];
  const size_t last = name.rfind('_');
  if (last == std::string::npos) return std::nullopt;
  const std::string before = name.substr(0, last);
  const std::string after = name.substr(last + 1);
  if (after == "pos" && last == 1 && axis_letters.find(name[0]) != std::string_view::npos) {
    return position(name[0] - 'x');
  }
  if (const auto index = chemical(before)) {
    const std::optional<Offset> offset = offset_named(after);
    return offset ? std::optional(neighbour(chemicals_[*index].second, *offset)) : std::nullopt;
  }
  const auto index = chemical(after);
  std::optional<Term> term = index ? operator_on(before, *index) : std::nullopt;
  if (!term || term->binding >= Binding::sign) return term;
  return defined_[name] = equations_.define(name, *term);
}

std::optional<Term> Keywords::operator_on(const std::string& label, size_t chemical) {
  const std::string& name = chemicals_[chemical].first;
  const Term& field = chemicals_[chemical].second;
  if (label == "laplacian" && (accuracy_ != Accuracy::high || dimensions_ == 3)) {
    const bool is_plain = accuracy_ == Accuracy::low && dimensions_ == 2;
    return is_plain ? called("lap", {field}) : isotropic_laplacian(field);
  }
  if (label == "trilaplacian")
    return isotropic_laplacian(find("bilaplacian_" + name).value_or(Term()));
  Term squares;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const std::string gradient = fmt::format("{}_gradient", axis_letters[axis]);
    if (label == gradient && accuracy_ != Accuracy::high) {
      const Term slope = called(fmt::format("d_d{}", axis_letters[axis]), {field});
      return axis == 1 ? negated(slope) : slope;
    }
    if (label != "gradient_mag_squared") continue;
    const Term square =
        joined(find(fmt::format("{}_{}", gradient, name)).value_or(Term()), "^", {"2"});
    squares = axis == 0 ? square : joined(squares, "+", square);
  }
  if (!squares.text.empty()) return squares;
  const std::optional<Stencil> stencil = stencil_called(label);
  return stencil ? std::optional(applied(*stencil, field)) : std::nullopt;
}

Term Keywords::isotropic_laplacian(const Term& field) const {
  constexpr const char* names[] = {"lap", "lap9", "lap27"};
  return called(names[dimensions_ - 1], {field});
}

std::optional<Keywords::Stencil> Keywords::stencil_called(const std::string& label) const {
  // Those of second and fourth order in one dimension, and Patra and Karttunen's (2006) in more.
  if (label == "laplacian") {
    if (dimensions_ == 1) return symmetric({{{0}, -30}, {{1}, 16}, {{2}, -1}}, 12, 2);
    return symmetric({{{0}, -252}, {{1}, 52}, {{1, 1}, 16}, {{2}, -1}, {{2, 1}, -2}}, 60, 2);
  }
  if (label == "bilaplacian") {
    if (dimensions_ == 1) return symmetric({{{0}, 6}, {{1}, -4}, {{2}, 1}}, 1, 4);
    if (dimensions_ == 2)
      return symmetric({{{0}, 36}, {{1}, -10}, {{1, 1}, -2}, {{2}, 1}, {{2, 1}, 1}}, 3, 4);
    return symmetric(
        {{{0}, 360}, {{1, 1}, -36}, {{1, 1, 1}, -20}, {{2, 1, 1}, 10}, {{2, 2, 2}, -1}}, 36, 4);
  }
  if (label == "gaussian" && dimensions_ == 1)
    return symmetric({{{0}, 6}, {{1}, 4}, {{2}, 1}}, 16, 0);
  if (label == "gaussian" && dimensions_ == 2) {
    return symmetric({{{0}, 41}, {{1}, 26}, {{1, 1}, 16}, {{2}, 7}, {{2, 1}, 4}, {{2, 2}, 1}}, 273,
                     0);
  }
  for (const std::string direction : {"N", "S", "E", "W", "NE", "NW", "SE", "SW"}) {
    if (label != "sobel" + direction) continue;
    const Offset towards = offset_named(lower_case(direction)).value_or(Offset{});
    Stencil sobel;
    for (int cell = 0; cell < 9; ++cell) {
      const int x = cell % 3 - 1;
      const int y = cell / 3 - 1;
      const bool is_doubled = direction.size() == 1 && x * y == 0;
      sobel.weights[{x, y, 0}] = (x * towards[0] + y * towards[1]) * (is_doubled ? 2 : 1);
    }
    return sobel;
  }
  struct Derivative {
    const char* name;
    std::vector<int> weights[2];  ///< of second and of fourth order
    int divisors[2];
  };
  const Derivative derivatives[] = {
      {"gradient", {{-1, 0, 1}, {1, -8, 0, 8, -1}}, {2, 12}},
      {"deriv2", {{1, -2, 1}, {-1, 16, -30, 16, -1}}, {1, 12}},
      {"deriv3", {{-1, 2, 0, -2, 1}, {1, -8, 13, 0, -13, 8, -1}}, {2, 8}}};
  const size_t finer = accuracy_ == Accuracy::high ? 1 : 0;
  for (int kind = 0; kind < 9; ++kind) {
    const Derivative& derivative = derivatives[kind / 3];
    if (label != fmt::format("{}_{}", axis_letters[kind % 3], derivative.name)) continue;
    Stencil stencil{{}, derivative.divisors[finer], kind / 3 + 1};
    Offset offset{};
    offset[kind % 3] = -static_cast<int>(derivative.weights[finer].size() / 2);
    for (const int weight : derivative.weights[finer]) {
      stencil.weights[offset] = weight;
      ++offset[kind % 3];
    }
    return stencil;
  }
  return std::nullopt;
}

// Each weight is given for its distances along the axes, the largest first.
Keywords::Stencil Keywords::symmetric(const std::map<Offset, int>& weights, int divisor,
                                      int order) const {
  Stencil stencil{{}, divisor, order};
  for (int cell = 0; cell < 125; ++cell) {
    const Offset offset{cell % 5 - 2, cell / 5 % 5 - 2, cell / 25 - 2};
    if ((dimensions_ < 2 && offset[1] != 0) || (dimensions_ < 3 && offset[2] != 0)) continue;
    Offset distances{std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])};
    std::ranges::sort(distances, std::greater());
    if (weights.contains(distances)) stencil.weights[offset] = weights.at(distances);
  }
  return stencil;
}

Term Keywords::applied(const Stencil& stencil, const Term& field) const {
  std::map<int, Term, std::greater<>> by_weight;
  for (const auto& [offset, weight] : stencil.weights) {
    if (weight == 0) continue;
    Term& cells = by_weight[weight];
    cells = cells.text.empty() ? neighbour(field, offset)
                               : joined(cells, "+", neighbour(field, offset));
  }
  Term total;
  for (const auto& [weight, cells] : by_weight) {
    const Term part = std::abs(weight) == 1 ? cells : joined(literal(std::abs(weight)), "*", cells);
    total = total.text.empty() ? part : joined(total, weight > 0 ? "+" : "-", part);
  }
  if (stencil.order == 0)
    return stencil.divisor == 1 ? total : joined(total, "/", literal(stencil.divisor));
  const Term spacing =
      stencil.order == 1 ? Term{"dx"} : joined({"dx"}, "^", literal(stencil.order));
  return joined(total, "/",
                stencil.divisor == 1 ? spacing : joined(literal(stencil.divisor), "*", spacing));
}

// Along an axis that the grid lacks, a cell is its own neighbour.
Term Keywords::neighbour(const Term& field, Offset offset) const {
  offset[1] = -offset[1];
  std::fill(offset.begin() + dimensions_, offset.end(), 0);
  if (offset == Offset{}) return field;
  std::vector<std::string> steps(dimensions_);
  for (int axis = 0; axis < dimensions_; ++axis) steps[axis] = std::to_string(offset[axis]);
  return {fmt::format("{}[{}]", field.text, join(steps))};
}

}  // namespace tessera::host::ready
