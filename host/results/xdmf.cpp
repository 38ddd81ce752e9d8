#include "host/results/xdmf.hpp"

#include <fmt/format.h>

#include "host/base/atomic_file.hpp"
#include "host/catalog/model/cell_layout.hpp"

namespace tessera::host {
namespace {

constexpr const char* xdmf_opening = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
)";
constexpr const char* xdmf_closing = "  </Domain>\n</Xdmf>\n";

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool special = std::string_view("&<>\"").find(letter) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

std::string xdmf_type(const Field& field) {
  const char* kind = field.is_real()                       ? "Float"
                     : field.element == TESSERA_ELEMENT_U8 ? "UChar"
                                                           : "Int";
  return fmt::format(R"(NumberType="{}" Precision="{}")", kind, element_bytes(field.element));
}

std::string xdmf_points(const InstanceInfo& info) {
  return fmt::format("{} {} {}", info.depth(), info.picture_height, info.picture_width);
}

// Each cell is a point, since contours need points. A flat mesh of XDMF's own would lie in the
// y-z plane, so a flat grid is a volume of one plane.
std::string xdmf_mesh(const Simulation& simulation) {
  Point origin;
  Point spacing{1, 1};
  if (simulation.info().lattice == Lattice::hexagonal)
    spacing.y = CellLayout::of(simulation.info()).row_height();
  if (const auto& place = simulation.instance().provenance().georeference) {
    spacing = {place->cell_width, -place->cell_height};
    origin = {place->left + spacing.x / 2, place->top + spacing.y / 2};
  }
  return fmt::format(R"(        <Topology TopologyType="3DCoRectMesh" Dimensions="{0}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">0 {1} {2}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">1 {3} {4}</DataItem>
        </Geometry>
)",
                     xdmf_points(simulation.info()), origin.y, origin.x, spacing.y, spacing.x);
}

// One frame of a dataset, said twice. Readers of XDMF 2 heed `Type` and the two items within; those
// of XDMF 3, which find no values in a hyperslab, heed the text before them.
std::string xdmf_attribute(const InstanceInfo& info, const Field& field, size_t frame,
                           size_t frames) {
  const std::string sides = fmt::format("{}", fmt::join(info.shape, " "));
  const std::string start = fmt::format("{} 0 0{}", frame, info.is_volume() ? " 0" : "");
  return fmt::format(R"(        <Attribute Name="{0}" AttributeType="Scalar" Center="Node">
          <DataItem Type="HyperSlab" Format="HDF" {1} Dimensions="{2}">
            fields.h5:/{0}|{4}:{5}:1 {6}:{7} {6}
            <DataItem Format="XML" NumberType="Int" Dimensions="3 {3}">{4}  {5}  1 {6}</DataItem>
            <DataItem Format="HDF" {1} Dimensions="{7} {6}">fields.h5:/{0}</DataItem>
          </DataItem>
        </Attribute>
)",
                     xml_text(field.name), xdmf_type(field), xdmf_points(info),
                     info.shape.size() + 1, start, info.is_volume() ? "1 1 1 1" : "1 1 1", sides,
                     frames);
}

}  // namespace

void write_xdmf(const std::filesystem::path& path, const Simulation& simulation,
                std::span<const double> frame_times) {
  const InstanceInfo& info = simulation.info();
  const std::string mesh = xdmf_mesh(simulation);
  const std::string name = xml_text(simulation.model().name);
  AtomicFile file(path);
  file.write(fmt::format(R"({}    <Grid Name="{}" GridType="Collection" CollectionType="Temporal">
)",
                         xdmf_opening, name));
  for (size_t frame = 0; frame < frame_times.size(); ++frame) {
    std::string grid = fmt::format(R"(      <Grid Name="{}" GridType="Uniform">
        <Time Value="{}"/>
{})",
                                   name, frame_times[frame], mesh);
    for (const Field& field : info.fields) {
      if (field.has(TESSERA_FIELD_DISPLAY_ONLY)) continue;
      grid += xdmf_attribute(info, field, frame, frame_times.size());
    }
    file.write(grid + "      </Grid>\n");
  }
  file.write(fmt::format("    </Grid>\n{}", xdmf_closing));
  file.commit();
}

void write_xdmf(const std::filesystem::path& path, const Simulation& simulation,
                const std::string& source, const std::string& dataset) {
  write_file(path, fmt::format(R"({0}      <Grid Name="{1}" GridType="Uniform">
{2}        <Attribute Name="{3}" AttributeType="Scalar" Center="Node">
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{4}">{5}:/{3}</DataItem>
        </Attribute>
      </Grid>
{6})",
                               xdmf_opening, xml_text(simulation.model().name),
                               xdmf_mesh(simulation), xml_text(dataset),
                               xdmf_points(simulation.info()), xml_text(source), xdmf_closing));
}

}  // namespace tessera::host
