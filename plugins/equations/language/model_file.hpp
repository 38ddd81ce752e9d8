// What a model file says, with its expressions parsed.
#pragma once

#include <map>
#include <optional>

#include "parser.hpp"
#include "program.hpp"

namespace tessera::equations {

enum class Integrator { euler, heun, rk4 };

/// What one field or definition does at one side.
struct Condition {
  enum class Kind { no_flux, value, gradient };
  Kind kind = Kind::no_flux;
  Place place = 0;
  Expression amount;
};

struct SideText {
  bool closed = false;  ///< every field is 0 beyond it
  std::map<std::string, Condition> conditions;
};

/// A [fields.NAME].
struct FieldText {
  Place place = 0;
  Field field;
};

struct ObservableText {
  Place place = 0;
  Observable observable;
  Expression value;
};

struct ModelFile {
  Program program;  ///< from `name` to `boundary_is_parameter`
  int dx = 0;       ///< among the parameters
  Integrator integrator = Integrator::euler;
  Place equations_place = 0;
  std::map<std::string, Place> parameter_places;
  std::vector<Statement> equations;
  std::vector<Statement> start;
  std::array<SideText, 6> sides;
  std::vector<FieldText> fields;
  std::optional<std::vector<ObservableText>> observables;
};

ModelFile read_model_file(const Source& source);

}  // namespace tessera::equations
