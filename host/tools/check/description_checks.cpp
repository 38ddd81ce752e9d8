// What the loader lets pass, but users would trip over.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/base/names.hpp"
#include "host/formats/pictures/palette.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {
namespace {

void examine_parameter(const ModelDescriptor& model, const Parameter& parameter) {
  const auto fault = [&](std::string_view what) {
    return failure(fmt::format("the parameter '{}' {}", parameter.name, what));
  };
  if (parameter.is_live() && !model.offers(TESSERA_EXT_LIVE)) {
    throw fault("is marked live, but the model lacks the extension " TESSERA_EXT_LIVE);
  }
  if ((parameter.flags & TESSERA_PARAMETER_LOGARITHMIC) != 0 && parameter.minimum < 0) {
    throw fault("is marked logarithmic, but its range begins below 0");
  }
  if (std::set(parameter.choices.begin(), parameter.choices.end()).size() <
      parameter.choices.size()) {
    throw fault("has two choices of one name");
  }
}

void examine_field(const ModelDescriptor& model, const Field& field) {
  const auto fault = [&](std::string_view what) {
    return failure(fmt::format("the field '{}' {}", field.name, what));
  };
  std::vector<std::string> known;
  for (const Palette& palette : palettes()) known.emplace_back(palette.name);
  if (!field.palette.empty() && std::count(known.begin(), known.end(), field.palette) == 0) {
    throw fault(fmt::format("has the unknown palette '{}'; {}", field.palette,
                            suggest(field.palette, known)));
  }
  if (field.is_real() && !field.categories.empty()) throw fault("has categories, but holds reals");
  if (field.has(TESSERA_FIELD_WRITABLE) && !model.offers(TESSERA_EXT_WRITE)) {
    throw fault("is marked writable, but the model lacks the extension " TESSERA_EXT_WRITE);
  }
}

void examine_model(const ModelDescriptor& model) {
  if (model.summary.empty()) throw failure("the model has no summary for `tessera list`");
  if (model.default_steps == 0) throw failure("default_steps is 0, so a run would do nothing");
  if (model.fields.empty()) throw failure("the model has no field to show");
  for (const Parameter& parameter : model.parameters) examine_parameter(model, parameter);
  for (const Field& field : model.fields) examine_field(model, field);
}

void examine_categories(Simulation& simulation, size_t index) {
  const Field& field = simulation.info().fields[index];
  if (field.categories.empty()) return;
  for_each_strip(simulation, index, [&](const View& strip, const void* values) {
    for (size_t cell = 0; cell < strip.pixel_count(); ++cell) {
      const double value = element_at(field.element, values, cell);
      if (value >= 0 && value < static_cast<double>(field.categories.size())) continue;
      if (value == field.stored_missing()) continue;
      throw failure(fmt::format("the field '{}' holds {}, but its categories stand for 0 to {}",
                                field.name, value, field.categories.size() - 1));
    }
  });
}

void examine_instance(const Trial& trial) {
  WholeSimulation simulation = trial.start();
  simulation.step(trial.steps);
  for (size_t index = 0; index < simulation.info().fields.size(); ++index) {
    examine_field(simulation.model(), simulation.info().fields[index]);
    examine_categories(simulation, index);
  }
}

}  // namespace

Verdict check_descriptors(const Subject& subject) {
  subject.announce("in its description");
  examine_model(subject.descriptor());
  // Without a back end to run on, the description is all that there is to check.
  (void)subject.for_each_trial(examine_instance);
  return {};
}

}  // namespace tessera::host
