#include "host/formats/rasters/tiff_file.hpp"

#include <fmt/core.h>
#include <xtiffio.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <mutex>

#include "host/base/memory.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

TIFFExtendProc earlier_tag_extender = nullptr;

void add_gdal_tags(TIFF* tiff) {
  static const std::array<TIFFFieldInfo, 2> fields{{
      {TIFFTAG_GDAL_METADATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0,
       const_cast<char*>("GDALMetadata")},
      {TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0,
       const_cast<char*>("GDALNoDataValue")},
  }};
  TIFFMergeFieldInfo(tiff, fields.data(), fields.size());
  if (earlier_tag_extender != nullptr) earlier_tag_extender(tiff);
}

int keep_tiff_error(TIFF*, void* problem, const char*, const char* format, va_list arguments) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  std::string& first = *static_cast<std::string*>(problem);
  if (first.empty()) first = message.data();
  return 1;
}

// These codecs only warn of corrupt data. Other warnings are about harmless oddities in tags.
int keep_codec_warning(TIFF* tiff, void* problem, const char* module, const char* format,
                       va_list arguments) {
  const std::string_view source = module == nullptr ? "" : module;
  const bool corrupt =
      source == "JPEGLib" || source == "PackBitsDecode" || source.starts_with("Fax");
  return corrupt ? keep_tiff_error(tiff, problem, module, format, arguments) : 1;
}

// libtiff puts whole bytes in this machine's order, and leaves others packed from the highest bit.
std::uint64_t sample_pattern(std::string_view row, std::uint64_t index, unsigned bits) {
  const std::uint64_t bit = index * bits;
  if (bits % 8 == 0) {
    return unsigned_from(row.substr(bit / 8, bits / 8), std::endian::native == std::endian::big
                                                            ? ByteOrder::big
                                                            : ByteOrder::little);
  }
  const std::uint64_t size = (bit % 8 + bits + 7) / 8;
  return unsigned_from(row.substr(bit / 8, size), ByteOrder::big) >> (size * 8 - bit % 8 - bits) &
         ((std::uint64_t{1} << bits) - 1);
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path, const char* mode)
    : tiff_(nullptr, TIFFClose) {
  static std::once_flag tags_added;
  std::call_once(tags_added, [] {
    XTIFFInitialize();
    earlier_tag_extender = TIFFSetTagExtender(add_gdal_tags);
  });
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_tiff_error, &problem_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_codec_warning, &problem_);
  TIFFOpenOptionsSetMaxSingleMemAlloc(
      options.get(), static_cast<tmsize_t>(std::min(free_memory(), std::uint64_t{1} << 62)));
  tiff_.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
}

std::string TiffFile::text_tag(std::uint32_t id) const {
  const char* text = nullptr;
  return TIFFGetField(get(), id, &text) != 0 && text != nullptr ? text : "";
}

TiffReader::TiffReader(const std::filesystem::path& file) : TiffFile(file, "rm"), path(file) {
  if (!is_open()) throw unreadable();
  read_tags();
}

bool TiffReader::turn_page() {
  constexpr std::uint32_t lesser = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
  do {
    if (TIFFLastDirectory(get()) != 0) return false;
    if (TIFFReadDirectory(get()) == 0) throw unreadable();
  } while ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & lesser) != 0);
  read_tags();
  return true;
}

void TiffReader::read_tags() {
  take_problem();
  type = {};
  width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  bands = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  photometric = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  planar_ = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  if (photometric == PHOTOMETRIC_YCBCR && !planar_ &&
      tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    photometric = PHOTOMETRIC_RGB;
  }
  const auto format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  type.bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (format == SAMPLEFORMAT_INT) type.kind = SampleType::Kind::signed_integer;
  if (format == SAMPLEFORMAT_IEEEFP) type.kind = SampleType::Kind::real;
  if (format >= SAMPLEFORMAT_COMPLEXINT) throw bad_file(path, "this TIFF holds complex numbers");
  if (!type.is_supported()) {
    throw bad_file(path, fmt::format("cannot read TIFF samples of {} bits", type.bits));
  }
}

Error TiffReader::unreadable() {
  std::string reason = take_problem();
  if (reason.starts_with(path.string() + ": ")) reason.erase(0, path.string().size() + 2);
  return bad_file(path, "this TIFF is cut off, damaged or of a kind that cannot be read" +
                            (reason.empty() ? "" : ": " + reason));
}

TiffReader::Block TiffReader::first_block() const {
  if (TIFFIsTiled(get()) != 0) {
    return {0, 0, tag<std::uint32_t>(TIFFTAG_TILEWIDTH), tag<std::uint32_t>(TIFFTAG_TILELENGTH)};
  }
  return {0, 0, width, std::min<std::uint64_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height)};
}

std::uint64_t TiffReader::block_bytes() const {
  return TIFFIsTiled(get()) != 0 ? TIFFTileSize64(get()) : TIFFStripSize64(get());
}

void TiffReader::require_size(std::uint64_t bytes_per_pixel) const {
  // Compression has no bound here, but a file that packs better than this is hardly a real one.
  constexpr std::uint64_t best_ratio = 1 << 15;
  constexpr std::uint64_t cells_never_doubted = 1 << 24;
  const std::uint64_t size = readable_file_size(path);
  const std::uint64_t most_cells = std::max(size * best_ratio, cells_never_doubted);
  require_raster_size(path, width, height, bytes_per_pixel, most_cells);
  const Block block = first_block();
  require_raster_size(path, block.width, block.height, 4, most_cells);
  require_memory(std::min(block_bytes(), std::uint64_t{1} << 62) + width * height * bytes_per_pixel,
                 path.string());
}

bool TiffReader::decode_block(const Block& block, unsigned plane, std::string& bytes) {
  const bool tiled = TIFFIsTiled(get()) != 0;
  const auto x = static_cast<std::uint32_t>(block.x);
  const auto y = static_cast<std::uint32_t>(block.y);
  const auto sample = static_cast<std::uint16_t>(plane);
  const std::uint32_t index =
      tiled ? TIFFComputeTile(get(), x, y, 0, sample) : TIFFComputeStrip(get(), y, sample);
  int missing = 0;
  const bool left_out = TIFFGetStrileOffsetWithErr(get(), index, &missing) == 0 && missing == 0 &&
                        TIFFGetStrileByteCount(get(), index) == 0;
  if (left_out) return false;
  const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  if (decode(get(), index, bytes.data(), std::ssize(bytes)) < 0 || has_problem())
    throw unreadable();
  return true;
}

void TiffReader::deliver(const Block& block, std::string_view bytes, unsigned band,
                         const SampleSink& sink) const {
  const std::uint64_t stride = planar_ ? 1 : bands;
  const std::uint64_t row_bytes = (block.width * stride * type.bits + 7) / 8;
  if (row_bytes > bytes.size() / block.height)
    throw bad_file(path, "this TIFF's tags contradict each other");
  std::vector<double> samples(std::min(block.width, width - block.x));
  for (std::uint64_t y = 0; y < std::min(block.height, height - block.y); ++y) {
    const std::string_view row = bytes.substr(y * row_bytes, row_bytes);
    for (std::uint64_t x = 0; x < samples.size(); ++x) {
      samples[x] = type.value(sample_pattern(row, x * stride + (planar_ ? 0 : band), type.bits));
    }
    sink((block.y + y) * width + block.x, samples);
  }
}

void TiffReader::read_bands(const std::vector<SampleSink>& sinks) {
  if (sinks.size() > bands) throw bad_file(path, "this TIFF has too few samples for its colours");
  std::string bytes(block_bytes(), '\0');
  Block block = first_block();
  for (block.y = 0; block.y < height; block.y += block.height) {
    for (block.x = 0; block.x < width; block.x += block.width) {
      bool present = false;
      for (unsigned band = 0; band < sinks.size(); ++band) {
        if (planar_ || band == 0) present = decode_block(block, band, bytes);
        if (present) deliver(block, bytes, band, sinks[band]);
      }
    }
  }
}

}  // namespace tessera::host
