// Pages of one size are the planes of a volume.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "host/formats/rasters/gdal/page.hpp"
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
std::vector<std::uint64_t> paged_axes(const Dataset& tiff, std::string_view description) {
  if (!description.starts_with(tifffile_shape)) return {};
  std::string words(description.substr(0, description.find(']')).substr(tifffile_shape.size()));
  std::ranges::replace(words, ',', ' ');
  std::vector<std::uint64_t> axes;
  for (std::string_view rest = trim(words); !rest.empty();) {
    const std::uint64_t length = parse_count(take_word(rest)).value_or(1);
    if (length > 1) axes.push_back(length);
  }
  for (const std::uint64_t length :
       {tiff.width, tiff.height, static_cast<std::uint64_t>(tiff.bands)}) {
    if (length > 1 && !axes.empty()) axes.pop_back();
  }
  return axes;
}

// What a file says of the images in it.
struct StackAxes {
  explicit StackAxes(const Dataset& tiff) {
    const std::string description = tiff.metadata("TIFFTAG_IMAGEDESCRIPTION");
    channels = described_count(description, "\nchannels=", " SizeC=\"");
    if (channels <= static_cast<std::uint64_t>(tiff.bands)) channels = 1;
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

std::pair<std::uint64_t, std::uint64_t> size_of_page(TiffDirectory& tiff) {
  return {tiff.number(TiffTag::width, 0), tiff.number(TiffTag::height, 0)};
}

// Of another size there may be a thumbnail after a single image, but no plane.
std::uint64_t count_pages(const std::filesystem::path& path) {
  TiffDirectory tiff(path);
  const auto [width, height] = size_of_page(tiff);
  std::uint64_t pages = 1;
  for (; tiff.turn_page(); ++pages) {
    const auto [its_width, its_height] = size_of_page(tiff);
    if (its_width == width && its_height == height) continue;
    if (pages == 1 && its_width * its_height < width * height) break;
    throw bad_file(path, fmt::format("page {} of this stack is {} x {}, but the first is {} x {}",
                                     pages + 1, its_width, its_height, width, height));
  }
  return pages;
}

// Past 4 GiB, ImageJ gives only the first plane a page, and the others follow its bytes.
void append_unlisted_planes(const Dataset& first, TiffDirectory& tiff, Raster& volume) {
  const SampleType type = first.sample_type(1);
  const std::uint64_t bytes = type.bits / 8;
  std::string plane(first.width * first.height * bytes, '\0');
  std::ifstream file(first.path(), std::ios::binary);
  file.seekg(static_cast<std::streamoff>(tiff.number(TiffTag::strip_offsets, 0) + plane.size()));
  const bool is_plain = tiff.number(TiffTag::compression, 1) == 1 && first.bands == 1 &&
                        type.is_supported() && type.bits % 8 == 0 &&
                        tiff.has(TiffTag::strip_offsets);
  for (std::uint64_t z = 1; z < volume.depth; ++z) {
    if (!is_plain || !file.read(plane.data(), std::ssize(plane))) {
      throw bad_file(first.path(),
                     fmt::format("only {} of this stack's {} planes can be read; it is "
                                 "cut off or damaged",
                                 z, volume.depth));
    }
    for (std::string_view rest = plane; !rest.empty(); rest.remove_prefix(bytes))
      volume.values.push_back(type.value(unsigned_from(rest.substr(0, bytes), tiff.byte_order())));
  }
}

// Whether it has or announces more than one image. Turns the page.
bool is_stack(const Dataset& first, TiffDirectory& tiff) {
  const auto size = size_of_page(tiff);
  try {
    return StackAxes(first).images > 1 || (tiff.turn_page() && size_of_page(tiff) == size);
  } catch (const Error&) {
    return false;  // the first page is whole, and no other is wanted
  }
}

// None if the file is one image.
std::optional<Raster> read_stack(const GdalFile& file, Dataset& first, TiffDirectory& tiff) {
  const std::filesystem::path& path = first.path();
  if (tiff.number(TiffTag::depth, 1) > 1)
    throw bad_file(path, "this TIFF has its planes within one page; save a page for each plane");
  const StackAxes axes(first);
  const std::uint64_t pages = count_pages(path);
  const std::uint64_t depth = std::max(pages, axes.images);
  if (depth == 1) return std::nullopt;
  axes.refuse_fourth(path);
  if (pages > 1 && pages < depth) {
    throw bad_file(path, fmt::format("this stack has only {} of its {} pages", pages, depth));
  }
  require_volume_size(path, first.width, first.height, depth,
                      pages == 1 ? readable_file_size(path) : UINT64_MAX);
  Raster volume = read_plane(first, tiff);
  volume.depth = depth;
  volume.is_volume = true;
  // Writers often give a plain array's first axis one of these names.
  volume.remarks.notes.push_back(fmt::format("took this stack's {} as the planes of a volume",
                                             counted(depth, axes.times > 1      ? "time"
                                                            : axes.channels > 1 ? "channel"
                                                                                : "page")));
  volume.values.reserve(volume.cell_count());
  if (pages == 1) append_unlisted_planes(first, tiff, volume);
  while (pages > 1 && tiff.turn_page()) {
    Dataset page(file, tiff.offset());
    const Raster plane = read_plane(page, tiff);
    if (plane.white != volume.white || plane.width != volume.width || plane.height != volume.height)
      throw bad_file(path, "this stack's pages differ in type or orientation");
    volume.values.insert(volume.values.end(), plane.values.begin(), plane.values.end());
  }
  return volume;
}

}  // namespace

Raster read_tiff(const GdalFile& file, Pages pages) {
  TiffDirectory tiff(file.input.file);
  Dataset first(file);
  if (pages == Pages::all) {
    if (std::optional<Raster> stack = read_stack(file, first, tiff)) return std::move(*stack);
  }
  Raster raster = read_page(first, &tiff);
  std::vector<std::string>& notes = raster.remarks.notes;
  if (pages == Pages::all && first.bands >= 3 && file.input.band.empty() &&
      first.metadata("TIFFTAG_IMAGEDESCRIPTION").starts_with(tifffile_shape)) {
    notes.emplace_back(
        "it is one colour picture; if it was a volume, save it with photometric='minisblack'");
  }
  if (pages == Pages::first && is_stack(first, tiff))
    notes.emplace_back("read only the first page of this stack, since the model is not 3D");
  return raster;
}

}  // namespace tessera::host
