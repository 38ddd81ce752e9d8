#include <array>
#include <cstdio>
#include <string>
#include <vector>

// These need <cstdio>, and the second needs the first.
#include <jpeglib.h>

#include <jerror.h>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

constexpr int most_jpeg_scans = 200;  // each goes over the whole picture; real files have about 10
constexpr std::uint64_t most_jpeg_pixels_a_byte = 2048;
constexpr int exif_marker = JPEG_APP0 + 1;

struct JpegReader {
  JpegReader() {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    progress.progress_monitor = on_progress;
  }
  ~JpegReader() { jpeg_destroy_decompress(&jpeg); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  static JpegReader& of(j_common_ptr common) {
    return *static_cast<JpegReader*>(common->client_data);
  }

  [[noreturn]] static void on_error(j_common_ptr common) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    common->err->format_message(common, message.data());
    JpegReader& self = of(common);
    self.problem = "is cut off";
    if (common->err->msg_code != JWRN_JPEG_EOF) {
      self.problem.assign("cannot be read: ").append(message.data());
    }
    std::longjmp(self.escape, 1);
  }

  // libjpeg only warns of missing or corrupt data, and paints the rest grey.
  static void on_message(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                          code == JWRN_NOT_SEQUENTIAL ||
                          (code == JWRN_EXTRANEOUS_DATA && of(common).jpeg.input_scan_number == 0);
    if (level < 0 && !harmless) on_error(common);
  }

  static void on_progress(j_common_ptr common) {
    JpegReader& self = of(common);
    if (self.jpeg.input_scan_number <= most_jpeg_scans) return;
    self.problem = "has an absurd number of scans";
    std::longjmp(self.escape, 1);
  }

  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  std::string problem;
  std::jmp_buf escape{};
};

// EXIF is a small TIFF file, whose first directory may hold the orientation.
unsigned exif_orientation(std::string_view exif) {
  constexpr std::uint64_t orientation_tag = 274;
  constexpr std::uint64_t entry_size = 12;
  const ByteOrder order = exif.starts_with("MM") ? ByteOrder::big : ByteOrder::little;
  const auto number = [&](std::uint64_t offset, std::uint64_t size) {
    return offset + size <= exif.size() ? unsigned_from(exif.substr(offset, size), order) : 0;
  };
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t i = 0; i < number(directory, 2); ++i) {
    const std::uint64_t entry = directory + 2 + i * entry_size;
    if (number(entry, 2) == orientation_tag) return static_cast<unsigned>(number(entry + 8, 2));
  }
  return 1;
}

unsigned jpeg_orientation(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view prefix("Exif\0\0", 6);
  for (const auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(prefix)) return exif_orientation(data.substr(prefix.size()));
  }
  return 1;
}

// Adobe's programs, which write nearly all CMYK files, store 255 for no ink.
void append_cmyk(const std::vector<std::uint8_t>& row, bool adobe, std::vector<std::uint8_t>& rgb) {
  const auto light = [&](std::size_t i) -> std::uint64_t { return adobe ? row[i] : 255 - row[i]; };
  for (std::size_t i = 0; i < row.size(); i += 4) {
    for (std::size_t ink = 0; ink < 3; ++ink) {
      rgb.push_back(level_of(light(i + ink) * light(i + 3), 255 * 255));
    }
  }
}

}  // namespace

Image decode_jpeg(const std::filesystem::path& path, std::string_view bytes) {
  JpegReader reader;
  jpeg_decompress_struct& jpeg = reader.jpeg;
  Image image;
  std::vector<std::uint8_t> row;
  unsigned orientation = 1;
  const bool whole = run_guarded(reader.escape, [&] {
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &reader.progress;
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg, exif_marker, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);
    orientation = jpeg_orientation(jpeg);
    image.width = jpeg.image_width;
    image.height = jpeg.image_height;
    const std::uint64_t coefficient_bytes = jpeg.progressive_mode ? 2 * jpeg.num_components : 0;
    require_raster_size(path, image.width, image.height,
                        (orientation > 1 ? 6 : 3) + coefficient_bytes,
                        bytes.size() * most_jpeg_pixels_a_byte);

    const bool inks = jpeg.out_color_space == JCS_CMYK;
    if (!inks) jpeg.out_color_space = JCS_RGB;
    jpeg_start_decompress(&jpeg);
    row.resize(image.width * jpeg.output_components);
    image.rgb.reserve(image.width * image.height * 3);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW samples = row.data();
      jpeg_read_scanlines(&jpeg, &samples, 1);
      if (inks) {
        append_cmyk(row, jpeg.saw_Adobe_marker != 0, image.rgb);
      } else {
        image.rgb.insert(image.rgb.end(), row.begin(), row.end());
      }
    }
    jpeg_finish_decompress(&jpeg);
  });
  if (!whole) throw bad_file(path, "this JPEG " + reader.problem);
  return upright(std::move(image), orientation);
}

}  // namespace tessera::host
