// A model's description as C++ values. The SDK turns it into the ABI's descriptors.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tessera/plugin.h"

namespace tessera {

struct Color {
  std::uint32_t rgb = 0;
};

struct Value {
  std::uint32_t origin = TESSERA_VALUE_UNSET;
  std::int64_t integer = 0;
  double real = 0;
  std::string text;
};

/// Names and values, as they are typed after --set.
using Settings = std::vector<std::pair<std::string, std::string>>;

class Parameter {
 public:
  struct Data {
    tessera_parameter_type type = TESSERA_PARAMETER_REAL;
    std::string name, help, unit, group;
    Value default_value;
    double minimum = 0;
    double maximum = 0;
    std::vector<std::string> choices;
    std::uint64_t flags = 0;
  };

  explicit Parameter(Data data) : data_(std::move(data)) {}

  Parameter& range(double minimum, double maximum);
  Parameter& help(std::string help);
  Parameter& unit(std::string unit);
  /// The names of an enum's values, from 0 up.
  Parameter& choices(std::vector<std::string> names);
  /// It may change while the model runs.
  Parameter& live();
  Parameter& logarithmic();
  /// It has no value unless the user gives one.
  Parameter& optional();

  [[nodiscard]] const Data& data() const { return data_; }

 private:
  Data data_;
};

struct Category {
  std::string name;
  std::uint32_t color = 0;               ///< 0xRRGGBB
  std::uint32_t backdrop_opacity = 255;  ///< see tessera_backdrop
};

class Field {
 public:
  struct Data {
    tessera_element element = TESSERA_ELEMENT_F32;
    std::string name, help, unit, palette;
    double minimum = 0;
    double maximum = 0;
    double missing = 0;
    std::vector<Category> categories;
    std::uint64_t flags = 0;
    std::string vector;
    std::uint32_t axis = 0;
  };

  Field(std::string name, tessera_element element, std::string help = "");

  Field& help(std::string help);
  Field& unit(std::string unit);
  Field& palette(std::string name);
  /// The range of the colours; automatic by default.
  Field& range(double minimum, double maximum);
  Field& categories(std::vector<Category> categories);
  /// This value means "no value here".
  Field& missing(double value);
  /// Drawn over whichever field is shown, wherever it is not 0.
  Field& overlay();
  /// Axis 0 is x, to the right; 1 is y, downwards; 2 is z.
  Field& component_of(std::string vector, std::uint32_t axis);
  /// Any of TESSERA_FIELD_*.
  Field& flags(std::uint64_t set, std::uint64_t cleared = 0);

  [[nodiscard]] const Data& data() const { return data_; }

 private:
  Data data_;
};

struct Observable {
  std::string name;
  std::string help;
  std::string unit;
  bool integer = false;
  std::uint64_t length = 0;  ///< 0 for a scalar
  std::vector<double> bin_edges;
  bool time = false;  ///< it is the physical time
};

struct Preset {
  std::string name;
  std::string help;
  Settings settings;
};

/// See tessera_benchmark.
struct Benchmark {
  std::string name;
  tessera_backend backend = TESSERA_BACKEND_CPU;
  Settings settings;
  std::uint64_t lead_steps = 0;
  std::uint64_t steps = 1;
  double bytes_per_update = 0;
  bool every_step = false;
  std::uint64_t memory_limit = 0;
  std::uint64_t runs = 0;
  std::string baseline;
  bool writes_results = false;
  std::uint32_t ranks = 0;
};

class Description {
 public:
  struct Data {
    std::string name, summary, about;
    std::string version = "1";
    std::uint64_t default_steps = 1000;
    std::uint32_t backends = TESSERA_BACKEND_CPU;
    bool bands = false;
    // Deques, so that what the adders return stays valid.
    std::deque<Parameter> parameters;
    std::deque<Field> fields;
    std::deque<Observable> observables;
    std::vector<Preset> presets;
    std::vector<Benchmark> benchmarks;
  };

  void name(std::string name, std::string summary);
  /// Background, things to try and citations, as plain text.
  void about(std::string text);
  /// Raise it whenever the same seed would give other bits.
  void version(std::string version);
  void default_steps(std::uint64_t steps);
  void offer_cuda();
  void offer_bands();

  /// The heading over the parameters that follow.
  void group(std::string heading);
  Parameter& boolean(std::string name, bool by_default, std::string help);
  Parameter& integer(std::string name, std::int64_t by_default, std::string help);
  Parameter& real(std::string name, double by_default, std::string help);
  /// The first choice is the default.
  Parameter& choice(std::string name, std::vector<std::string> choices, std::string help);
  Parameter& color(std::string name, Color by_default, std::string help);
  Parameter& text(std::string name, std::string by_default, std::string help);
  /// An optional file: TESSERA_PARAMETER_IMAGE, _GRAPH or _TABLE.
  Parameter& file(std::string name, tessera_parameter_type type, std::string help);

  Field& add(Field field);
  Observable& add(Observable observable);
  void preset(std::string name, std::string help, Settings settings);
  void benchmark(Benchmark benchmark);

  [[nodiscard]] const Data& data() const { return data_; }

 protected:
  Parameter& add_parameter(tessera_parameter_type type, std::string name, Value by_default,
                           std::string help);

 private:
  Data data_;
  std::string group_;
};

}  // namespace tessera
