// Gives expressions their meaning, as nodes of a graph.
#pragma once

#include <set>

#include "names.hpp"
#include "stencils.hpp"

namespace tessera::equations {

/// What Op::setting reads: the parameters, then the three sizes, then whether each axis wraps.
inline int size_setting(const Program& program, int axis) {
  return static_cast<int>(program.parameters.size()) + axis;
}
inline int wrap_setting(const Program& program, int axis) {
  return size_setting(program, 3 + axis);
}

/// A field, or a value that a stage works out for every cell.
struct Variable {
  Id value = kNone;            ///< none for a field
  const Name* name = nullptr;  ///< whose conditions it meets at walls; without, it is mirrored
};

struct GridTotal {
  Total::Kind kind;
  Id value;
  Id here = kNone;
  bool operator==(const GridTotal&) const = default;
};

struct GridKernel {
  Id weight;  ///< of Op::position, which is the offset here
  Id extent;  ///< R
  int radius;
};

/// Where an expression stands, and what its definitions have come to there.
struct Scope {
  enum class Kind {
    staged,  ///< in a step, where an operator's operand gets a stage if it looks at neighbours
    lean,    ///< in a step, with only the stages that the meaning demands
    single,  ///< worked out from the fields at once
    start,
    kernel,
  };
  /// A number, or a vector: a sum of fluxes.
  struct Meaning {
    Id scalar = kNone;
    std::vector<Flux> fluxes;
  };

  Kind kind;
  std::map<const void*, Meaning> known;
};

class Translator {
 public:
  Translator(const ModelFile& file, const Names& names, Graph& graph, const Source& source);

  Id scalar(const Expression& expression, Scope& scope);
  /// Of a definition; kNone if it is a vector.
  Id value_of(const Name& name, Scope& scope);
  Id observable(const ObservableText& observable);
  /// Each field's value after the statements of `start`.
  std::vector<Id> start();
  /// Translates every definition but those of kernels, so that an unused one has no mistake.
  void check_definitions();
  /// Once all is translated: refuses a name that nothing uses, if it looks meant for something
  /// else.
  void check_unused_names() const;
  /// False of a definition that only kernels have used.
  [[nodiscard]] bool is_of_cells(const Name& definition) const;

  Scope& single() { return single_; }
  Id load(int variable);
  Id setting(int index);
  Id size(int axis) { return setting(size_setting(program_, axis)); }
  Id dx() { return setting(file_.dx); }
  Id dt() { return setting(program_.dt); }
  Id source_of(Op op, int index = 0);
  Id total(Total::Kind kind, Id value, Id here = kNone);
  /// Rounded and bounded, if the field is an integer.
  Id storable(Id value, const Field& field);
  /// Refuses a value that has one of the traits, saying that `what` cannot.
  void forbid(Id value, unsigned traits, Place place, std::string_view what) const;

  std::vector<Variable> variables;
  std::vector<GridTotal> totals;
  std::vector<GridKernel> kernels;
  std::vector<Place> total_places;

 private:
  using Meaning = Scope::Meaning;

  // In translator.cpp.
  Meaning meaning(const Expression& expression, Scope& scope);
  Meaning meaning_anew(const Expression& expression, Scope& scope);
  Meaning named(const Expression& expression, Scope& scope);
  Meaning defined(const void* key, const Expression& value, const Expression& use, Scope& scope);
  Meaning definition(const Name& name, const Expression& use, Scope& scope);
  Id in_start(const Name& name, Place place);
  Id built_in(const Expression& expression, const Scope& scope);
  Meaning chain(const Expression& expression, Scope& scope);
  Id comparisons(const Expression& expression, Scope& scope);
  Meaning linked(Meaning left, const Token& link, Meaning right, Scope& scope);
  Meaning scaled(Meaning vector, Op op, Id by);
  Id dot(const Meaning& left, const Meaning& right, Scope& scope);
  Id shift(const Expression& expression, Scope& scope);
  Stencils stencils(const Scope& scope);
  Id stored(Id value, const Name* name = nullptr);
  bool is_even(Id value);

  // In functions.cpp.
  Meaning call(const Expression& call, Scope& scope);
  Id pointwise(const Expression& call, Scope& scope);
  Id stencil(const Expression& call, Scope& scope);
  Id over_grid(const Expression& call, const Scope& scope);
  Id linear_total(Total::Kind kind, Id value, Id here, Place place);
  Id probed_cell(const Expression& call);
  Id draw(const Expression& call, const Scope& scope);
  Id convolution(const Expression& call, Scope& scope);
  int radius_for(Id extent, Place place);
  std::vector<Id> arguments(const Expression& call, Scope& scope, int count);
  void expect_arguments(const Expression& call, int count) const;
  void expect_axis(const Expression& expression, int axis) const;

  // In unknown_names.cpp.
  [[noreturn]] void refuse_unknown(const Expression& expression) const;
  [[noreturn]] void refuse_function(const Expression& call) const;

  const ModelFile& file_;
  const Program& program_ = file_.program;
  const Names& names_;
  Graph& graph_;
  const Source& source_;
  Scope single_{Scope::Kind::single};
  Scope kernel_{Scope::Kind::kernel};

  std::vector<std::pair<const void*, std::string>> under_way_;  ///< definitions being translated
  std::set<const Name*> used_;
  int recursion_ = 0;
  bool in_observable_ = false;

  /// In `start`: what has been assigned so far, and how many assignments are still to come.
  std::map<const Name*, Id> assigned_;
  std::map<const Name*, int> to_assign_;

  /// Each draw's first word, by the place of its call: for steps, and for `start`.
  struct Draws {
    std::map<Place, int> first_word;
    int words = 0;
  } draws_[2];
};

}  // namespace tessera::equations
