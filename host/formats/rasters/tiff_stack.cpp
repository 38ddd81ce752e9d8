// Pages of one size are the planes of a volume.
#include <fmt/core.h>

#include <fstream>

#include "host/formats/rasters/formats.hpp"
#include "host/formats/rasters/tiff_file.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

// ImageJ describes a file in lines such as slices=40, and OME in attributes such as SizeZ="40".
std::uint64_t described_count(std::string_view description, std::string_view imagej,
                              std::string_view ome = {}) {
  const std::string_view key = description.starts_with("ImageJ=") ? imagej : ome;
  const std::size_t found = key.empty() ? std::string_view::npos : description.find(key);
  if (found == std::string_view::npos) return 1;
  description.remove_prefix(found + key.size());
  return parse_count(description.substr(0, description.find_first_of("\"\r\n"))).value_or(1);
}

void refuse_fourth_axis(const TiffReader& tiff, std::string_view description) {
  const std::uint64_t channels = described_count(description, "\nchannels=", " SizeC=\"");
  const std::uint64_t planes = described_count(description, "\nslices=", " SizeZ=\"");
  const std::uint64_t times = described_count(description, "\nframes=", " SizeT=\"");
  if (channels <= tiff.bands && (planes == 1 || times == 1)) return;
  throw bad_file(tiff.path, fmt::format("this TIFF has {}, {} and {}; save one channel at one time",
                                        counted(channels, "channel"), counted(planes, "plane"),
                                        counted(times, "time")));
}

// Of another size there may be a thumbnail after a single image, but no plane.
std::uint64_t count_pages(const std::filesystem::path& path) {
  TiffReader tiff(path);
  const std::pair size(tiff.width, tiff.height);
  std::uint64_t pages = 1;
  for (; tiff.turn_page(); ++pages) {
    if (std::pair(tiff.width, tiff.height) == size) continue;
    if (pages == 1 && tiff.width * tiff.height < size.first * size.second) break;
    throw bad_file(path, fmt::format("page {} of this stack is {} x {}, but the first is {} x {}",
                                     pages + 1, tiff.width, tiff.height, size.first, size.second));
  }
  return pages;
}

// Past 4 GiB, ImageJ gives only the first plane a page, and the others follow its bytes.
void append_unlisted_planes(const TiffReader& tiff, Raster& volume) {
  const std::uint64_t bytes = tiff.type.bits / 8;
  std::string plane(tiff.width * tiff.height * bytes, '\0');
  std::ifstream file(tiff.path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(TIFFGetStrileOffset(tiff.get(), 0) + plane.size()));
  const ByteOrder order = TIFFIsBigEndian(tiff.get()) != 0 ? ByteOrder::big : ByteOrder::little;
  const bool is_plain = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                        tiff.bands == 1 && tiff.type.bits % 8 == 0;
  for (std::uint64_t z = 1; z < volume.depth; ++z) {
    if (!is_plain || !file.read(plane.data(), std::ssize(plane))) {
      throw bad_file(tiff.path, fmt::format("only {} of this stack's {} planes can be read; it is "
                                            "cut off or damaged",
                                            z, volume.depth));
    }
    for (std::string_view rest = plane; !rest.empty(); rest.remove_prefix(bytes))
      volume.values.push_back(tiff.type.value(unsigned_from(rest.substr(0, bytes), order)));
  }
}

// A stack's palette, such as the inverted one of ImageJ's masks, is only a way to show its numbers.
Raster read_plane(TiffReader& tiff) {
  const bool has_colors = tiff.bands >= 3 && tiff.photometric != PHOTOMETRIC_MINISBLACK;
  return has_colors ? grey_levels(tiff.path, read_tiff_page(tiff)) : read_first_band(tiff);
}

}  // namespace

std::optional<Raster> read_tiff_stack(const std::filesystem::path& path) {
  TiffReader tiff(path);
  const std::string description = tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION);
  const std::uint64_t pages = count_pages(path);
  const std::uint64_t depth = std::max(pages, described_count(description, "\nimages="));
  if (depth == 1) return std::nullopt;
  refuse_fourth_axis(tiff, description);
  if (pages > 1 && pages < depth) {
    throw bad_file(path, fmt::format("this stack has only {} of its {} pages", pages, depth));
  }
  require_volume_size(path, tiff.width, tiff.height, depth,
                      pages == 1 ? readable_file_size(path) : UINT64_MAX);
  Raster volume = read_plane(tiff);
  volume.depth = depth;
  volume.is_volume = true;
  volume.values.reserve(volume.cell_count());
  if (pages == 1) append_unlisted_planes(tiff, volume);
  while (pages > 1 && tiff.turn_page()) {
    const Raster plane = read_plane(tiff);
    if (plane.white != volume.white) throw bad_file(path, "this stack's pages differ in type");
    volume.values.insert(volume.values.end(), plane.values.begin(), plane.values.end());
  }
  return volume;
}

}  // namespace tessera::host
