// Pages of one size are the planes of a volume.
#include <fmt/core.h>

#include <algorithm>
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

// Python's tifffile notes the array that it saved, as in {"shape": [40, 64, 64]}. Gives those of
// its axes that run over pages: all but the last two and any colours, and none of length 1.
std::vector<std::uint64_t> paged_axes(const TiffReader& tiff, std::string_view description) {
  if (!description.starts_with(tifffile_shape)) return {};
  std::string words(description.substr(0, description.find(']')).substr(tifffile_shape.size()));
  std::ranges::replace(words, ',', ' ');
  std::vector<std::uint64_t> axes;
  for (std::string_view rest = trim(words); !rest.empty();) {
    const std::uint64_t length = parse_count(take_word(rest)).value_or(1);
    if (length > 1) axes.push_back(length);
  }
  for (const std::uint64_t length : {tiff.width, tiff.height, std::uint64_t{tiff.bands}}) {
    if (length > 1 && !axes.empty()) axes.pop_back();
  }
  return axes;
}

// What a file says of the images in it.
struct StackAxes {
  explicit StackAxes(const TiffReader& tiff) {
    const std::string description = tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION);
    channels = described_count(description, "\nchannels=", " SizeC=\"");
    if (channels <= tiff.bands) channels = 1;
    planes = described_count(description, "\nslices=", " SizeZ=\"");
    times = described_count(description, "\nframes=", " SizeT=\"");
    array = paged_axes(tiff, description);
    images = array.empty() ? described_count(description, "\nimages=") : array.back();
  }

  void refuse_fourth(const std::filesystem::path& path) const {
    if (array.size() > 1) {
      throw bad_file(path, fmt::format("this TIFF holds an array of {} axes; save one volume of it",
                                       array.size() + 2));
    }
    if ((channels > 1 ? 1 : 0) + (planes > 1 ? 1 : 0) + (times > 1 ? 1 : 0) <= 1) return;
    throw bad_file(path, fmt::format("this TIFF has {}, {} and {}; save one channel at one time",
                                     counted(channels, "channel"), counted(planes, "plane"),
                                     counted(times, "time")));
  }

  std::uint64_t channels;
  std::uint64_t planes;
  std::uint64_t times;
  std::vector<std::uint64_t> array;
  std::uint64_t images;
};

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
                        tiff.bands == 1 && tiff.type.bits % 8 == 0 && TIFFIsTiled(tiff.get()) == 0;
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

bool is_tiff_stack(TiffReader& tiff) {
  const std::pair size(tiff.width, tiff.height);
  if (StackAxes(tiff).images > 1) return true;
  try {
    return tiff.turn_page() && std::pair(tiff.width, tiff.height) == size;
  } catch (const Error&) {
    return false;  // the first page is whole, and no other is wanted
  }
}

std::optional<Raster> read_tiff_stack(const std::filesystem::path& path) {
  TiffReader tiff(path);
  if (tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    throw bad_file(path, "this TIFF has its planes within one page; save a page for each plane");
  const StackAxes axes(tiff);
  const std::uint64_t pages = count_pages(path);
  const std::uint64_t depth = std::max(pages, axes.images);
  if (depth == 1) return std::nullopt;
  axes.refuse_fourth(path);
  if (pages > 1 && pages < depth) {
    throw bad_file(path, fmt::format("this stack has only {} of its {} pages", pages, depth));
  }
  require_volume_size(path, tiff.width, tiff.height, depth,
                      pages == 1 ? readable_file_size(path) : UINT64_MAX);
  Raster volume = read_plane(tiff);
  volume.depth = depth;
  volume.is_volume = true;
  // Writers often give a plain array's first axis one of these names.
  if (axes.channels > 1 || axes.times > 1) {
    volume.notes.push_back(fmt::format("took its {} as the planes of a volume",
                                       counted(depth, axes.times > 1 ? "time" : "channel")));
  }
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
