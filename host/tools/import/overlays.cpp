#include "host/tools/import/overlays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/text/words.hpp"

namespace tessera::host::ready {
namespace {

using Point = std::array<double, 3>;  // each axis runs from 0 to 1

Point point_in(const Element& owner, size_t index) {
  if (index >= owner.children.size()) throw owner.refusal("<" + owner.name + "> lacks a <point3D>");
  const Element& point = owner.children[index];
  return {point.number("x"), point.number("y"), point.number("z")};
}

// Without the noise that our arithmetic adds to what was typed.
Term tidy(double number) {
  return literal(parse_number(fmt::format("{:.12g}", number)).value_or(number));
}

Term times(double factor, const Term& term) {
  return factor == 1 ? term : joined(tidy(factor), "*", term);
}

Term plus(const Term& term, double amount) {
  return amount == 0 ? term : joined(term, amount > 0 ? "+" : "-", tidy(std::abs(amount)));
}

void extend(std::optional<Term>& whole, const std::string& symbol, const Term& part) {
  whole = whole ? joined(*whole, symbol, part) : part;
}

// From `low` to `high`, as `share` goes from 0 to 1.
Term between(double low, double high, const Term& share) {
  const Term rise = times(high - low, share);
  return low == 0 ? rise : joined(literal(low), "+", rise);
}

class Overlays {
 public:
  explicit Overlays(Keywords& keywords) : keywords_(keywords) {}

  void add(const Element& overlay, std::vector<Assignment>& all) {
    const std::map<std::string, std::string> operations = {
        {"overwrite", ""}, {"add", "+"}, {"subtract", "-"}, {"multiply", "*"}, {"divide", "/"}};
    const std::optional<size_t> chemical = keywords_.chemical(overlay.word("chemical"));
    if (!chemical) return;  // as in Ready, where chemicals can be taken away
    std::optional<std::string> symbol;
    std::optional<Term> fill;
    std::vector<std::optional<Term>> shapes;
    for (const Element& part : overlay.children) {
      if (operations.contains(part.name)) {
        symbol = operations.at(part.name);
      } else if (std::optional<Term> filled = fill_of(part)) {
        fill = std::move(filled);
      } else {
        shapes.push_back(inside(part));
      }
    }
    if (!symbol || !fill || shapes.empty())
      throw overlay.refusal("an overlay needs an operation, a fill and a shape");
    const Term& old = keywords_.chemicals()[*chemical].second;
    const Term changed = symbol->empty() ? *fill : joined(old, *symbol, *fill);
    for (const std::optional<Term>& shape : shapes) {
      all.push_back({*chemical, shape ? called("if", {*shape, changed, old}) : changed});
    }
  }

 private:
  // Lengths are in units of the longest side.
  [[nodiscard]] double length_of(int axis) const {
    return static_cast<double>(keywords_.size()[axis]) /
           static_cast<double>(std::ranges::max(keywords_.size()));
  }

  // Ready's fills also count the distance along an axis that the grid lacks, and its shapes do not.
  Term squared_distance(const Point& centre, int axes) {
    std::optional<Term> sum;
    double beyond = 0;
    for (int axis = 0; axis < axes; ++axis) {
      if (axis < keywords_.dimensions()) {
        extend(sum, "+",
               joined(times(length_of(axis), plus(keywords_.position(axis), -centre[axis])), "^",
                      {"2"}));
      } else {
        beyond += std::pow(length_of(axis) * centre[axis], 2);
      }
    }
    return plus(sum.value_or(Term{"0"}), beyond);
  }

  // 0 at the fill's first point and 1 at its second.
  Term way_along(const Element& fill) {
    const Point from = point_in(fill, 0);
    const Point to = point_in(fill, 1);
    if (from == to) throw fill.refusal("the two points are the same");
    const double squared =
        std::pow(std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]), 2);
    std::optional<Term> sum;
    double offset = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double slope = (to[axis] - from[axis]) / squared;
      offset -= slope * from[axis];
      if (slope != 0 && axis < keywords_.dimensions())
        extend(sum, "+", times(slope, keywords_.position(axis)));
    }
    return plus(sum.value_or(Term{"0"}), offset);
  }

  // None if the element is no fill.
  std::optional<Term> fill_of(const Element& fill) {
    const std::string& kind = fill.name;
    if (kind == "constant") return literal(fill.number("value"));
    if (kind == "white_noise")
      return between(fill.number("low"), fill.number("high"), {"uniform()"});
    if (kind == "parameter") {
      if (auto parameter = keywords_.parameter(fill.word("name"))) return parameter;
      throw fill.refusal("there is no parameter " + excerpt(fill.word("name")));
    }
    if (kind == "other_chemical") {
      if (const auto other = keywords_.chemical(fill.word("chemical")))
        return keywords_.chemicals()[*other].second;
      throw fill.refusal("there is no chemical " + excerpt(fill.word("chemical")));
    }
    if (kind == "linear_gradient")
      return between(fill.number("val1"), fill.number("val2"), way_along(fill));
    if (kind == "radial_gradient") {
      const Point centre = point_in(fill, 0);
      const Point rim = point_in(fill, 1);
      const auto span = [&](int axis) { return length_of(axis) * (rim[axis] - centre[axis]); };
      if (centre == rim) throw fill.refusal("the two points are the same");
      return between(fill.number("val1"), fill.number("val2"),
                     joined(called("sqrt", {squared_distance(centre, 3)}), "/",
                            tidy(std::hypot(span(0), span(1), span(2)))));
    }
    if (kind == "gaussian") {
      const Term spread = joined({"2"}, "*", joined(literal(fill.number("sigma")), "^", {"2"}));
      return times(
          fill.number("height"),
          called("exp", {joined(negated(squared_distance(point_in(fill, 0), 3)), "/", spread)}));
    }
    if (kind != "sine") return std::nullopt;
    const Term angle = joined({"2 * pi", Binding::product}, "*", way_along(fill));
    return times(fill.number("amplitude"), called("sin", {plus(angle, -fill.number("phase"))}));
  }

  // None for everywhere.
  std::optional<Term> inside(const Element& shape) {
    std::optional<Term> test;
    if (shape.name == "circle") {
      const Term radius = literal(std::max(0.0, shape.number("radius")));
      return joined(squared_distance(point_in(shape, 0), keywords_.dimensions()), "<",
                    joined(radius, "^", {"2"}));
    }
    if (shape.name == "rectangle") {
      const Point low = point_in(shape, 0);
      const Point high = point_in(shape, 1);
      for (int axis = 0; axis < keywords_.dimensions(); ++axis) {
        if (low[axis] > 0)
          extend(test, "and", joined(keywords_.position(axis), ">=", literal(low[axis])));
        if (high[axis] < 1)
          extend(test, "and", joined(keywords_.position(axis), "<=", literal(high[axis])));
      }
    } else if (shape.name == "pixel") {
      const char* const cells[] = {"column", "height - 1 - row", "layer"};
      for (int axis = 0; axis < keywords_.dimensions(); ++axis) {
        extend(test, "and",
               joined({cells[axis]}, "==", literal(shape.number({static_cast<char>('x' + axis)}))));
      }
    } else if (shape.name != "everywhere") {
      throw shape.refusal("an overlay with <" + shape.name + "> cannot be converted");
    }
    return test;
  }

  Keywords& keywords_;
};

}  // namespace

std::vector<Assignment> convert_overlays(const Element& generator, Keywords& keywords) {
  std::vector<Assignment> all;
  Overlays overlays(keywords);
  for (const Element& overlay : generator.children) overlays.add(overlay, all);
  return all;
}

}  // namespace tessera::host::ready
