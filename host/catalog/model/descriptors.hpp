#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tessera/abi/output.h"

// What a plugin says about itself, as plain values that outlive it. The members mean what those of
// the same names mean in the ABI, and `flags` hold the ABI's flags.

namespace tessera::host {

enum class Backend : uint32_t { cpu = TESSERA_BACKEND_CPU, cuda = TESSERA_BACKEND_CUDA };

[[nodiscard]] std::string to_string(Backend backend);

enum class ParameterType : uint32_t {
  boolean = TESSERA_PARAMETER_BOOL,
  integer = TESSERA_PARAMETER_INTEGER,
  real = TESSERA_PARAMETER_REAL,
  choice = TESSERA_PARAMETER_CHOICE,
  color = TESSERA_PARAMETER_COLOR,
  text = TESSERA_PARAMETER_TEXT,
  image = TESSERA_PARAMETER_IMAGE,
  graph = TESSERA_PARAMETER_GRAPH,
  table = TESSERA_PARAMETER_TABLE,
};

[[nodiscard]] std::string to_string(ParameterType type);

enum class Origin : uint32_t {
  unset = TESSERA_VALUE_UNSET,
  by_default = TESSERA_VALUE_DEFAULT,
  given = TESSERA_VALUE_GIVEN,
};

/// The parameter's type says which member holds the value; the others stay zero.
struct Value {
  Origin origin = Origin::unset;
  int64_t integer = 0;
  double real = 0;
  std::string text;

  [[nodiscard]] bool is_set() const { return origin != Origin::unset; }
  bool operator==(const Value&) const = default;
};

/// One for each of a model's parameters, in order.
using Values = std::vector<Value>;

struct Parameter {
  std::string name;
  ParameterType type = ParameterType::real;
  std::string help;
  std::string unit;
  std::string group;
  Value default_value;  ///< unset if the parameter is optional
  double minimum = 0;   ///< either end may be infinite
  double maximum = 0;
  std::vector<std::string> choices;
  uint64_t flags = 0;

  [[nodiscard]] bool is_live() const { return (flags & TESSERA_PARAMETER_LIVE) != 0; }
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_file() const;
  bool operator==(const Parameter&) const = default;
};

/// A parameter's name, and its value as it is typed after --set.
struct Setting {
  std::string name;
  std::string value;
  std::string source;  ///< begins messages about it: "--set" or "run.toml, line 7"; may be empty
  std::string folder;  ///< where a relative path starts; empty for the working folder
  bool was_default = false;  ///< a record of the default, to be ignored while it is still that

  bool operator==(const Setting&) const = default;
};

struct Preset {
  std::string name;
  std::string help;
  std::vector<Setting> settings;

  bool operator==(const Preset&) const = default;
};

struct Category {
  std::string name;
  uint32_t color = 0;
  uint32_t backdrop_opacity = 255;

  bool operator==(const Category&) const = default;
};

struct Field {
  std::string name;
  tessera_element element = TESSERA_ELEMENT_F32;
  std::string help;
  std::string unit;
  std::string palette;
  double minimum = 0;
  double maximum = 0;
  double missing = 0;
  std::vector<Category> categories;
  uint64_t flags = 0;
  std::string vector;
  uint32_t axis = 0;

  [[nodiscard]] bool has(uint64_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_real() const;
  /// What a cell without a value holds: `missing`, which a field of floats rounds.
  [[nodiscard]] std::optional<double> stored_missing() const;
  /// "x", "y" or "z", for a component of a vector.
  [[nodiscard]] std::string axis_name() const { return {static_cast<char>('x' + axis)}; }
  bool operator==(const Field&) const = default;
};

[[nodiscard]] size_t element_bytes(tessera_element element);
/// As NumPy calls it: "uint8", "float32".
[[nodiscard]] std::string element_name(tessera_element element);
/// Element `index` of what `render` wrote.
[[nodiscard]] double element_at(tessera_element element, const void* data, size_t index);

struct Observable {
  std::string name;
  std::string help;
  std::string unit;
  uint64_t length = 0;  ///< 0 for a scalar
  std::vector<double> bin_edges;
  uint32_t flags = 0;

  [[nodiscard]] bool is_integer() const { return (flags & TESSERA_OBSERVABLE_INTEGER) != 0; }
  [[nodiscard]] bool is_time() const { return (flags & TESSERA_OBSERVABLE_TIME) != 0; }
  /// Its name, and any unit in brackets.
  [[nodiscard]] std::string label() const { return unit.empty() ? name : name + " (" + unit + ")"; }
  bool operator==(const Observable&) const = default;
};

/// A model file's content, of which a plugin with a language makes a model.
struct ModelText {
  std::string file;  ///< where it was read, which may since have changed or gone
  std::string text;

  [[nodiscard]] bool empty() const { return text.empty(); }
  bool operator==(const ModelText&) const = default;
};

struct ModelDescriptor {
  std::string name;
  std::string summary;
  std::string version;
  std::vector<Backend> backends;
  uint64_t default_steps = 0;
  std::vector<Parameter> parameters;
  std::vector<Preset> presets;
  std::vector<Field> fields;  ///< under the default parameters; InstanceInfo has the last word
  std::vector<Observable> observables;
  std::vector<std::string> extensions;  ///< the TESSERA_EXT_* names that it offers
  std::string about;
  ModelText source;        ///< empty for a plugin's own model
  bool has_depth = false;  ///< its parameter `depth` is the third side of its grid

  [[nodiscard]] bool supports(Backend backend) const;
  [[nodiscard]] bool offers(const std::string& extension) const;
  bool operator==(const ModelDescriptor&) const = default;
};

struct Backdrop {
  uint64_t width = 0;
  uint64_t height = 0;
  std::vector<uint8_t> pixels;

  /// Points into this backdrop.
  [[nodiscard]] tessera_backdrop abi() const {
    return {sizeof(tessera_backdrop), 0, width, height, pixels.data()};
  }
};

enum class Lattice : uint32_t {
  square = TESSERA_LATTICE_SQUARE,
  hexagonal = TESSERA_LATTICE_HEXAGONAL,
  line = TESSERA_LATTICE_LINE,
};

[[nodiscard]] std::string to_string(Lattice lattice);

struct InstanceInfo {
  std::vector<uint64_t> shape;  ///< {nodes}, {height, width} or {depth, height, width}
  uint64_t picture_width = 0;
  uint64_t picture_height = 0;
  std::vector<Field> fields;
  std::vector<Observable> observables;
  Values values;                             ///< as the instance resolved them
  std::shared_ptr<const Backdrop> backdrop;  ///< may be null
  uint64_t updates_per_step = 0;
  uint64_t memory_bytes = 0;
  Lattice lattice = Lattice::square;
  std::string kernels;

  [[nodiscard]] bool is_network() const { return shape.size() == 1; }
  [[nodiscard]] bool is_volume() const { return shape.size() == 3; }
  /// 1 unless it is a volume.
  [[nodiscard]] uint64_t depth() const { return is_volume() ? shape[0] : 1; }
  [[nodiscard]] uint64_t cell_count() const;
  /// The field marked as shown, or else the first that is no overlay.
  [[nodiscard]] size_t shown_field() const;
  /// The fields that are drawn over this one, in order.
  [[nodiscard]] std::vector<size_t> overlays_on(size_t field) const;
  /// Where the physical time stands among the scalar observables, if the model has one.
  [[nodiscard]] std::optional<size_t> time_column() const;
  [[nodiscard]] std::vector<Observable> scalar_observables() const;
  [[nodiscard]] std::vector<Observable> array_observables() const;
};

}  // namespace tessera::host
