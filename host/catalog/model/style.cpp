#include "host/catalog/model/style.hpp"

namespace tessera::host {

FieldStyle style_of(const InstanceInfo& info, size_t field) {
  const Field& shown = info.fields.at(field);
  FieldStyle style;
  style.element = shown.element;
  style.palette = shown.palette;
  if (shown.minimum != shown.maximum) style.range = ColorRange{shown.minimum, shown.maximum};
  if (shown.has(TESSERA_FIELD_HAS_MISSING)) style.missing = shown.missing;
  for (const Category& category : shown.categories) {
    style.categories.push_back({category.color, category.backdrop_opacity});
  }
  style.labels = shown.has(TESSERA_FIELD_LABELS);
  style.network = info.is_network();
  return style;
}

}  // namespace tessera::host
