// Windows and OS/2 bitmaps. The small libraries refuse valid ones with run lengths or bit fields.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

class BmpDecoder {
 public:
  BmpDecoder(const std::filesystem::path& path, std::string_view bytes)
      : path_(path), bytes_(bytes) {}

  Image decode() {
    read_header();
    if (bits_ <= 8) {
      read_palette();
    } else {
      read_masks();
    }
    const std::uint64_t data_bytes = bytes_.size() - data_offset_;
    // Two bytes of run lengths make at most 255 pixels, but may also skip any number.
    require_raster_size(
        path_, image_.width, image_.height, 3,
        has_runs() ? std::max(data_bytes * 128, std::uint64_t{1} << 24) : data_bytes * 8 / bits_);
    image_.rgb.resize(image_.width * image_.height * 3);
    if (has_runs()) {
      read_runs();
    } else {
      read_rows();
    }
    return std::move(image_);
  }

 private:
  enum Compression { plain = 0, runs_of_8 = 1, runs_of_4 = 2, bit_fields = 3, alpha_fields = 6 };
  enum Escape { end_of_row = 0, end_of_picture = 1, skip = 2 };
  static constexpr std::uint64_t file_header_size = 14;
  static constexpr std::uint64_t core_header_size = 12;

  [[nodiscard]] Error damaged(std::string_view cause) const {
    return bad_file(path_, fmt::format("this BMP is damaged: {}", cause));
  }

  [[nodiscard]] std::string_view slice(std::uint64_t offset, std::uint64_t size) const {
    if (offset + size > bytes_.size()) throw bad_file(path_, "this BMP is cut off");
    return bytes_.substr(offset, size);
  }

  [[nodiscard]] std::uint32_t number(std::uint64_t offset, std::uint64_t size) const {
    return static_cast<std::uint32_t>(unsigned_from(slice(offset, size), ByteOrder::little));
  }

  // Short headers leave out their last members.
  [[nodiscard]] std::uint32_t header_member(std::uint64_t offset) const {
    return offset + 4 <= header_size_ ? number(file_header_size + offset, 4) : 0;
  }

  [[nodiscard]] bool has_runs() const {
    return compression_ == runs_of_8 || compression_ == runs_of_4;
  }
  [[nodiscard]] bool has_masks() const {
    return compression_ == bit_fields || compression_ == alpha_fields;
  }

  void read_header() {
    data_offset_ = number(10, 4);
    header_size_ = number(file_header_size, 4);
    const bool core = header_size_ == core_header_size;
    if (!core && (header_size_ < 16 || header_size_ > 124)) throw damaged("its header is unknown");
    if (data_offset_ < file_header_size + header_size_) throw damaged("pixels overlap the header");
    if (data_offset_ >= bytes_.size()) throw bad_file(path_, "this BMP is cut off");
    const std::int64_t height = static_cast<std::int32_t>(core ? number(20, 2) : number(22, 4));
    image_.width = number(18, core ? 2 : 4);
    image_.height = static_cast<std::uint64_t>(std::abs(height));
    top_down_ = height < 0;
    bits_ = number(core ? 24 : 28, 2);
    compression_ = header_member(16);
    const bool known_depth = bits_ == 24 || (std::has_single_bit(bits_) && bits_ <= 32);
    const bool known = compression_ == plain ? known_depth
                       : has_masks()         ? bits_ == 16 || bits_ == 32
                                     : has_runs() && bits_ == (compression_ == runs_of_8 ? 8 : 4);
    if (!known) {
      throw bad_file(path_, fmt::format("cannot read a BMP of {} bits a pixel with compression {}; "
                                        "save it as PNG",
                                        bits_, compression_));
    }
  }

  void read_palette() {
    entry_size_ = header_size_ == core_header_size ? 3 : 4;
    const std::uint64_t begin = file_header_size + header_size_;
    const std::uint64_t used = header_member(32);
    const std::uint64_t count =
        std::min(used > 0 ? used : std::uint64_t{1} << bits_, (data_offset_ - begin) / entry_size_);
    palette_ = slice(begin, count * entry_size_);
  }

  void read_masks() {
    if (has_masks()) {
      masks_ = {number(54, 4), number(58, 4), number(62, 4)};
    } else if (bits_ == 16) {
      masks_ = {0x7C00, 0x03E0, 0x001F};
    }
  }

  std::uint8_t* pixel(std::uint64_t x, std::uint64_t row) {
    return &image_.rgb[((top_down_ ? row : image_.height - 1 - row) * image_.width + x) * 3];
  }

  // The index-th sample of a byte string, first sample in the highest bits.
  [[nodiscard]] unsigned packed(std::string_view bytes, std::uint64_t index) const {
    const std::uint64_t bit = index * bits_;
    return static_cast<unsigned char>(bytes[bit / 8]) >> (8 - bits_ - bit % 8) &
           ((1U << bits_) - 1);
  }

  void put_indexed(std::uint8_t* out, unsigned index) const {
    if (index * entry_size_ >= palette_.size()) throw damaged("a colour is not in its palette");
    const char* blue_green_red = palette_.data() + index * entry_size_;
    std::reverse_copy(blue_green_red, blue_green_red + 3, out);
  }

  void put_direct(std::uint8_t* out, std::uint64_t value) const {
    for (const std::uint64_t mask : masks_) *out++ = level_of(value & mask, mask);
  }

  void read_rows() {
    const std::uint64_t row_bits = image_.width * bits_;
    for (std::uint64_t row = 0; row < image_.height; ++row) {
      const std::string_view data =
          slice(data_offset_ + row * ((row_bits + 31) / 32 * 4), (row_bits + 7) / 8);
      for (std::uint64_t x = 0; x < image_.width; ++x) {
        if (bits_ <= 8) {
          put_indexed(pixel(x, row), packed(data, x));
        } else {
          put_direct(pixel(x, row),
                     unsigned_from(data.substr(x * bits_ / 8, bits_ / 8), ByteOrder::little));
        }
      }
    }
  }

  void read_runs() {
    for (std::size_t i = 0; i < image_.rgb.size(); i += 3) put_indexed(&image_.rgb[i], 0);
    std::uint64_t x = 0;
    std::uint64_t row = 0;
    const auto put = [&](unsigned index) {
      // Some writers encode each row's padding too.
      if (x >= image_.width + 8) throw damaged("a run leaves the picture");
      if (x < image_.width) put_indexed(pixel(x, row), index);
      ++x;
    };
    for (std::uint64_t at = data_offset_; row < image_.height;) {
      const unsigned count = number(at, 1);
      const unsigned code = number(at + 1, 1);
      at += 2;
      if (count > 0) {
        for (unsigned i = 0; i < count; ++i) put(packed(slice(at - 1, 1), i % (8 / bits_)));
      } else if (code == end_of_picture) {
        break;
      } else if (code == end_of_row) {
        x = 0;
        ++row;
      } else if (code == skip) {
        x += number(at, 1);
        row += number(at + 1, 1);
        at += 2;
      } else {
        const std::string_view literal = slice(at, (code * bits_ + 15) / 16 * 2);
        for (unsigned i = 0; i < code; ++i) put(packed(literal, i));
        at += literal.size();
      }
    }
  }

  const std::filesystem::path& path_;
  std::string_view bytes_;
  Image image_;
  std::uint64_t data_offset_ = 0;
  std::uint64_t header_size_ = 0;
  std::uint32_t bits_ = 0;
  std::uint32_t compression_ = plain;
  bool top_down_ = false;
  std::string_view palette_;
  std::uint64_t entry_size_ = 4;
  std::array<std::uint32_t, 3> masks_{0xFF0000, 0x00FF00, 0x0000FF};
};

}  // namespace

Image decode_bmp(const std::filesystem::path& path, std::string_view bytes) {
  return BmpDecoder(path, bytes).decode();
}

}  // namespace tessera::host
