#include "tessera/model/description.hpp"

#include <array>
#include <charconv>
#include <limits>

#include "tessera/model/binding.hpp"

namespace tessera {

double widen_decimal(float number) {
  std::array<char, 32> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  double wide = number;
  std::from_chars(digits.data(), end, wide);
  return wide;
}

Parameter& Parameter::range(double minimum, double maximum) {
  data_.minimum = minimum;
  data_.maximum = maximum;
  return *this;
}

Parameter& Parameter::help(std::string help) {
  data_.help = std::move(help);
  return *this;
}

Parameter& Parameter::unit(std::string unit) {
  data_.unit = std::move(unit);
  return *this;
}

Parameter& Parameter::choices(std::vector<std::string> names) {
  data_.type = TESSERA_PARAMETER_CHOICE;
  data_.choices = std::move(names);
  return range(0, static_cast<double>(data_.choices.size()) - 1);
}

Parameter& Parameter::live() {
  data_.flags |= TESSERA_PARAMETER_LIVE;
  return *this;
}

Parameter& Parameter::logarithmic() {
  data_.flags |= TESSERA_PARAMETER_LOGARITHMIC;
  return *this;
}

Parameter& Parameter::optional() {
  data_.default_value = {};
  return *this;
}

Field::Field(std::string name, tessera_element element, std::string help)
    : data_{element, std::move(name), std::move(help)} {}

Field& Field::help(std::string help) {
  data_.help = std::move(help);
  return *this;
}

Field& Field::unit(std::string unit) {
  data_.unit = std::move(unit);
  return *this;
}

Field& Field::palette(std::string name) {
  data_.palette = std::move(name);
  return *this;
}

Field& Field::range(double minimum, double maximum) {
  data_.minimum = minimum;
  data_.maximum = maximum;
  return *this;
}

Field& Field::categories(std::vector<Category> categories) {
  data_.categories = std::move(categories);
  return range(0, static_cast<double>(data_.categories.size()) - 1);
}

Field& Field::missing(double value) {
  data_.missing = value;
  return flags(TESSERA_FIELD_HAS_MISSING);
}

Field& Field::overlay() { return flags(TESSERA_FIELD_OVERLAY); }

Field& Field::component_of(std::string vector, std::uint32_t axis) {
  data_.vector = std::move(vector);
  data_.axis = axis;
  return *this;
}

Field& Field::flags(std::uint64_t set, std::uint64_t cleared) {
  data_.flags = (data_.flags | set) & ~cleared;
  return *this;
}

void Description::name(std::string name, std::string summary) {
  data_.name = std::move(name);
  data_.summary = std::move(summary);
}

void Description::about(std::string text) { data_.about = std::move(text); }

void Description::version(std::string version) { data_.version = std::move(version); }
void Description::default_steps(std::uint64_t steps) { data_.default_steps = steps; }
void Description::offer_cuda() { data_.backends |= TESSERA_BACKEND_CUDA; }
void Description::offer_bands() { data_.bands = true; }
void Description::group(std::string heading) { group_ = std::move(heading); }

Parameter& Description::add_parameter(tessera_parameter_type type, std::string name,
                                      Value by_default, std::string help) {
  return data_.parameters.emplace_back(
      Parameter::Data{type, std::move(name), std::move(help), "", group_, std::move(by_default)});
}

Parameter& Description::boolean(std::string name, bool by_default, std::string help) {
  return add_parameter(TESSERA_PARAMETER_BOOL, std::move(name),
                       {TESSERA_VALUE_DEFAULT, by_default ? 1 : 0}, std::move(help))
      .range(0, 1);
}

Parameter& Description::integer(std::string name, std::int64_t by_default, std::string help) {
  constexpr double kLargestExact = 0x1p53;
  return add_parameter(TESSERA_PARAMETER_INTEGER, std::move(name),
                       {TESSERA_VALUE_DEFAULT, by_default}, std::move(help))
      .range(-kLargestExact, kLargestExact);
}

Parameter& Description::real(std::string name, double by_default, std::string help) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return add_parameter(TESSERA_PARAMETER_REAL, std::move(name),
                       {TESSERA_VALUE_DEFAULT, 0, by_default}, std::move(help))
      .range(-kLargest, kLargest);
}

Parameter& Description::choice(std::string name, std::vector<std::string> choices,
                               std::string help) {
  return add_parameter(TESSERA_PARAMETER_CHOICE, std::move(name), {TESSERA_VALUE_DEFAULT},
                       std::move(help))
      .choices(std::move(choices));
}

Parameter& Description::color(std::string name, Color by_default, std::string help) {
  return add_parameter(TESSERA_PARAMETER_COLOR, std::move(name),
                       {TESSERA_VALUE_DEFAULT, by_default.rgb}, std::move(help))
      .range(0, 0xFFFFFF);
}

Parameter& Description::text(std::string name, std::string by_default, std::string help) {
  return add_parameter(TESSERA_PARAMETER_TEXT, std::move(name),
                       {TESSERA_VALUE_DEFAULT, 0, 0, std::move(by_default)}, std::move(help));
}

Parameter& Description::file(std::string name, tessera_parameter_type type, std::string help) {
  return add_parameter(type, std::move(name), {}, std::move(help));
}

Field& Description::add(Field field) { return data_.fields.emplace_back(std::move(field)); }

Observable& Description::add(Observable observable) {
  return data_.observables.emplace_back(std::move(observable));
}

void Description::preset(std::string name, std::string help, Settings settings) {
  data_.presets.push_back({std::move(name), std::move(help), std::move(settings)});
}

void Description::benchmark(Benchmark benchmark) {
  data_.benchmarks.push_back(std::move(benchmark));
}

}  // namespace tessera
