#include "names.hpp"

#include "limits.hpp"

namespace tessera::equations {

Names::Names(ModelFile& file, const Source& source) : file_(file), source_(source) {
  Program& program = file.program;
  for (int index = 0; index < std::ssize(program.parameters); ++index) {
    const std::string& name = program.parameters[index].name;
    names_[spelt_out(name)] = {Name::Kind::parameter, name, index};
  }
  for (const Statement& statement : file.equations) declare(statement, false);
  if (program.fields.empty()) {
    source.refuse(file.equations_place,
                  "nothing changes: the equations need a du/dt = ... or a next(u) = ...");
  }
  for (const Statement& statement : file.start) declare(statement, true);

  const auto check_is_first = [&](bool is_first, const Name& name, Place place) {
    if (!is_first) source.refuse(place, in_quotes(name.text), " is here twice, in two spellings");
  };
  for (int side = 0; side < 6; ++side) {
    for (const auto& [key, condition] : file.sides[side].conditions) {
      check_is_field_or_definition(key, condition.place);
      check_is_first(condition_of(*find(key), side) == &condition, *find(key), condition.place);
    }
  }
  for (const FieldText& options : file.fields) {
    check_is_field_or_definition(options.field.name, options.place);
    const Name& name = *find(options.field.name);
    check_is_first(options_of(name) == &options, name, options.place);
    if (name.kind != Name::Kind::field) continue;
    if (options.field.is_integer && name.statement != nullptr &&
        name.statement->kind == Statement::Kind::rate) {
      source.refuse(options.place, in_quotes(name.text),
                    " has a rate of change, so it cannot be an integer; use next(", name.text, ")");
    }
    (program.fields[name.index] = options.field).name = name.text;
  }
}

void Names::declare(const Statement& statement, bool in_start) {
  const std::string quoted = in_quotes(statement.name);
  const bool assigns = statement.kind == Statement::Kind::assignment;
  if (in_start && !assigns)
    source_.refuse(statement.place, "start holds only assignments, such as u = 1");
  if (statement.name == "t" || statement.name == "step" ||
      (is_kept_for_results(statement.name) && (in_start || !assigns)))
    source_.refuse(statement.place, "the name ", quoted, " is taken; choose another");
  if (const Name* known = find(statement.name)) {
    if (known->kind == Name::Kind::parameter)
      source_.refuse(statement.place, quoted, " is a parameter, so it cannot be assigned");
    if (in_start && known->kind != Name::Kind::definition) return;
    const bool as_start = assigns && known->kind == Name::Kind::field;
    source_.refuse(statement.place, quoted, " already has an equation, on line ",
                   source_.line_of(known->statement->place),
                   as_start ? "; its first values belong in start" : "");
  }
  Name name{Name::Kind::field, statement.name, 0, in_start ? nullptr : &statement};
  std::vector<Field>& fields = file_.program.fields;
  if (assigns && (!in_start || statement.name[0] == '_')) {
    name.kind = in_start ? Name::Kind::temporary : Name::Kind::definition;
    if (++definitions_ > kMostDefinitions)
      source_.refuse(statement.place, "too many definitions; the limit is ", kMostDefinitions);
  } else {
    if (fields.size() == kMostFields)
      source_.refuse(statement.place, "too many fields; the limit is ", kMostFields);
    name.index = static_cast<int>(fields.size());
    fields.push_back({.name = statement.name});
  }
  names_[spelt_out(statement.name)] = std::move(name);
}

void Names::check_is_field_or_definition(const std::string& name, Place place) const {
  const auto counts = [](const Name& each) {
    return each.kind == Name::Kind::field || each.kind == Name::Kind::definition;
  };
  if (const Name* known = find(name); known != nullptr && counts(*known)) return;
  std::vector<std::string> candidates;
  for (const auto& [spelt, each] : names_) {
    if (counts(each)) candidates.push_back(each.text);
  }
  source_.refuse(place, in_quotes(name), " is no field; ", advice(name, candidates));
}

const Name* Names::find(std::string_view name) const {
  const auto found = names_.find(spelt_out(name));
  return found == names_.end() ? nullptr : &found->second;
}

const FieldText* Names::options_of(const Name& name) const {
  for (const FieldText& options : file_.fields) {
    if (find(options.field.name) == &name) return &options;
  }
  return nullptr;
}

const Condition* Names::condition_of(const Name& name, int side) const {
  for (const auto& [key, condition] : file_.sides[side].conditions) {
    if (find(key) == &name) return &condition;
  }
  return nullptr;
}

}  // namespace tessera::equations
