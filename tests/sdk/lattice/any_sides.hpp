#pragma once

#include "tessera/stencil.hpp"

/// A rule whose `boundary` is one name, or those of the left, right, top, bottom, front and back.
struct AnySides {
  tessera::Sides sides;

  template <class Rule>
  static void describe_sides(tessera::Describe<Rule>& model) {
    const auto parse = [](std::string_view names) {
      const auto next = [&names] {
        const std::string_view name = names.substr(0, names.find(','));
        names.remove_prefix(names.find(',') + 1);
        int number = 0;
        for (const char* known : {"periodic", "closed", "no-flux", "fixed", "given"}) {
          if (name == known) return static_cast<tessera::Boundary>(number);
          ++number;
        }
        throw tessera::invalid("no such boundary");
      };
      return tessera::Sides{next(), next(), next(), next(), next(), next()};
    };
    model.parameter(&AnySides::sides, "boundary", "periodic", parse, "");
    model.sides([](const Rule& rule) { return rule.sides; });
  }
};
