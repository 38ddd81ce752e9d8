#include "host/results/exports.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/memory.hpp"
#include "host/formats/text/csv_writer.hpp"
#include "host/formats/text/unicode.hpp"
#include "tessera/ext/names.h"

namespace tessera::host {
namespace {

constexpr uint64_t nodes_at_once = uint64_t{1} << 18;

struct NodeColumn {
  size_t field;
  tessera_element element;
  std::vector<std::byte> values;
};

void write_node_id(CsvWriter& csv, const Graph* graph, uint64_t node) {
  graph != nullptr ? csv.text(graph->id(node)) : csv.integer(static_cast<int64_t>(node));
}

void write_node_value(CsvWriter& csv, const InstanceInfo& info, const Graph* graph,
                      const NodeColumn& column, size_t index) {
  const Field& field = info.fields[column.field];
  const double value = element_at(column.element, column.values.data(), index);
  const auto is_below = [value](uint64_t count) {
    return value >= 0 && value < static_cast<double>(count);
  };
  if (field.has(TESSERA_FIELD_NAMES_NODES)) {
    if (is_below(info.shape[0])) return write_node_id(csv, graph, static_cast<uint64_t>(value));
    csv.text("");
  } else if (field.has(TESSERA_FIELD_NAMES_CATEGORIES) && is_below(field.categories.size())) {
    csv.text(field.categories[static_cast<size_t>(value)].name);
  } else if (column.element == TESSERA_ELEMENT_I64) {
    csv.integer(reinterpret_cast<const int64_t*>(column.values.data())[index]);
  } else {
    csv.number(value);
  }
}

}  // namespace

void write_nodes(const std::filesystem::path& path, Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  const uint64_t nodes = info.shape[0];
  const Graph* graph = simulation.instance().provenance().graph.get();
  if (graph != nullptr && graph->node_count() != nodes) graph = nullptr;

  bool all_ascii = graph == nullptr || is_ascii(graph->id_text);
  for (const Field& field : info.fields) {
    if (!field.has(TESSERA_FIELD_NAMES_CATEGORIES)) continue;
    for (const Category& category : field.categories) all_ascii &= is_ascii(category.name);
  }
  CsvWriter csv(path, !all_ascii);
  csv.text("id");
  std::vector<NodeColumn> columns;
  for (size_t index = 0; index < info.fields.size(); ++index) {
    const Field& field = info.fields[index];
    if (field.has(TESSERA_FIELD_DISPLAY_ONLY)) continue;
    csv.text(field.name);
    columns.push_back({index, field.element});
  }
  csv.end_row();

  for (uint64_t first = 0; first < nodes; first += nodes_at_once) {
    const uint64_t count = std::min(nodes_at_once, nodes - first);
    for (NodeColumn& column : columns) {
      column.values.resize(count * element_bytes(column.element));
      simulation.render({column.field, first, 0, count, 1, count, 1, TESSERA_VIEW_NODES},
                        column.values.data());
    }
    for (uint64_t node = first; node < first + count; ++node) {
      write_node_id(csv, graph, node);
      for (const NodeColumn& column : columns)
        write_node_value(csv, info, graph, column, node - first);
      csv.end_row();
    }
  }
  csv.commit();
}

void write_averages(const std::filesystem::path& path, const InstanceInfo& info,
                    const TimeAverage& average) {
  CsvWriter csv(path);
  csv.text("observable").text("mean").text("variance").text("samples").end_row();
  const std::vector<Observable> scalars = info.scalar_observables();
  for (size_t index = 0; index < scalars.size(); ++index) {
    const Moments& moments = average.moments()[index];
    csv.text(scalars[index].name).number(moments.mean()).number(moments.variance());
    csv.integer(static_cast<int64_t>(moments.count)).end_row();
  }
  csv.commit();
}

std::vector<size_t> mapped_fields(const Simulation& simulation) {
  const InstanceInfo& info = simulation.info();
  std::vector<size_t> fields;
  if (info.shape.size() != 2 || !simulation.instance().provenance().georeference) return fields;
  for (size_t index = 0; index < info.fields.size(); ++index) {
    const Field& field = info.fields[index];
    const bool computed = !field.has(TESSERA_FIELD_INPUT) || index == info.shown_field();
    if (computed && !field.has(TESSERA_FIELD_DISPLAY_ONLY)) fields.push_back(index);
  }
  return fields;
}

Raster raster_of(Simulation& simulation, size_t field) {
  const InstanceInfo& info = simulation.info();
  const Field& source = info.fields.at(field);
  Raster raster{info.shape.back(), info.shape[0]};
  raster.georeference = simulation.instance().provenance().georeference;
  raster.needs_doubles = source.element == TESSERA_ELEMENT_F64;
  require_memory(info.cell_count() * sizeof(double), "the map of " + source.name);
  raster.values.reserve(info.cell_count());
  const std::optional<double> missing = source.stored_missing();
  for_each_strip(simulation, field, [&](const View& strip, const void* values) {
    for (uint64_t index = 0; index < strip.pixel_count(); ++index) {
      const double value = element_at(source.element, values, index);
      raster.values.push_back(value == missing ? std::nan("") : value);
    }
  });
  return raster;
}

}  // namespace tessera::host
