// The names that a model file declares.
#pragma once

#include <map>

#include "model_file.hpp"

namespace tessera::equations {

struct Name {
  enum class Kind { parameter, field, definition, temporary };
  Kind kind = Kind::parameter;
  std::string text;
  int index = 0;                         ///< of a parameter or a field
  const Statement* statement = nullptr;  ///< its equation; null for a parameter or a fixed field
};

/// Whether fields.h5 has a use of its own for the name.
inline bool is_kept_for_results(std::string_view name) {
  return name == "time" || name == "observables";
}

class Names {
 public:
  /// Checks all declarations, and fills in the program's `fields`.
  Names(ModelFile& file, const Source& source);

  /// Null if there is none. α and alpha are one name.
  [[nodiscard]] const Name* find(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, Name>& all() const { return names_; }
  /// Its [fields.NAME], or null.
  [[nodiscard]] const FieldText* options_of(const Name& name) const;
  /// What the side's table says of it, or null.
  [[nodiscard]] const Condition* condition_of(const Name& name, int side) const;

 private:
  void declare(const Statement& statement, bool in_start);
  void check_is_field_or_definition(const std::string& name, Place place) const;

  ModelFile& file_;
  const Source& source_;
  std::map<std::string, Name> names_;
  int definitions_ = 0;
};

}  // namespace tessera::equations
