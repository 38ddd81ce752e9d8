#include "ui/state/pinned_run.hpp"

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"

namespace tessera::ui {
namespace {

host::RunSpec present_settings(const Session& session) {
  const host::Values& values = session.status().values;
  host::RunSpec spec{.parameters = host::settings_of(
                         session.model(), values.empty() ? session.info()->values : values),
                     .seed = session.spec().seed,
                     .replica = session.spec().replica};
  spec.set_model(session.model());
  return spec;
}

}  // namespace

PinnedRun::PinnedRun(const Session& session)
    : spec(present_settings(session)),
      scalars(session.info()->scalar_observables()),
      time_column(session.info()->time_column()),
      series(session.series()) {}

std::string PinnedRun::difference_from(const Session& session) const {
  const host::RunSpec now = present_settings(session);
  if (spec.model != now.model) return spec.model;
  std::vector<std::string> parts;
  if (spec.source.text != now.source.text) parts.emplace_back("other equations");
  for (const host::Setting& setting : spec.parameters) {
    const auto same = host::index_of(now.parameters, setting.name);
    if (!same || now.parameters[*same].value != setting.value)
      parts.push_back(setting.name + " " + setting.value);
  }
  if (spec.seed != now.seed) parts.push_back("seed " + std::to_string(spec.seed));
  if (spec.replica != now.replica) parts.push_back("replica " + std::to_string(spec.replica));
  return parts.empty() ? "the same settings" : host::join(parts);
}

}  // namespace tessera::ui
