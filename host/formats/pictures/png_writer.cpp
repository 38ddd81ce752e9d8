// libpng compresses on one thread. Here pieces of rows are deflated apart, each ending on a byte,
// so that one after another they are a single stream.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"
#include "host/formats/pictures/picture.hpp"

namespace tessera::host {
namespace {

using namespace std::string_literals;

std::string big_endian(uint64_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

Bytef* zlib_bytes(std::string& text) { return reinterpret_cast<Bytef*>(text.data()); }

std::string png_chunk(const char* type, const std::string& data) {
  std::string checked = type + data;
  return big_endian(data.size()) + checked +
         big_endian(crc32_z(0, zlib_bytes(checked), checked.size()));
}

std::string deflated_piece(std::string& bytes, int level) {
  constexpr int without_header = -MAX_WBITS;
  constexpr int usual_memory = 8;
  constexpr size_t flush_bytes = 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, without_header, usual_memory, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
  std::string deflated(deflateBound(&stream, bytes.size()) + flush_bytes, '\0');
  stream.next_in = zlib_bytes(bytes);
  stream.avail_in = bytes.size();
  stream.next_out = zlib_bytes(deflated);
  stream.avail_out = deflated.size();
  deflate(&stream, Z_SYNC_FLUSH);
  deflated.resize(stream.total_out);
  return deflated;
}

}  // namespace

std::string encode_png(const Picture& picture, const ForEach& for_each) {
  constexpr uint64_t longest_side = 1'000'000;  // beyond which libpng reads none
  constexpr uint64_t piece_bytes = uint64_t{1} << 20;
  constexpr uint64_t bytes_worth_compressing_hard = uint64_t{8} << 20;
  if (picture.rgb.empty() || std::max(picture.width, picture.height) > longest_side) {
    throw failure(fmt::format("a PNG cannot have {} x {} pixels", picture.width, picture.height));
  }
  const int level =
      picture.rgb.size() > bytes_worth_compressing_hard ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
  const uint64_t row_bytes = picture.width * 3;
  const uint64_t piece_rows = piece_bytes / row_bytes + 1;

  struct Piece {
    std::string chunk;
    uLong checksum = 0;
    uint64_t length = 0;
  };
  std::vector<Piece> pieces((picture.height + piece_rows - 1) / piece_rows);
  for_each(pieces.size(), [&](uint64_t index) {
    // No row is filtered: a palette's few colours repeat better than their differences do.
    std::string rows;
    for (uint64_t y = index * piece_rows; y < std::min(picture.height, (index + 1) * piece_rows);
         ++y) {
      rows.append(1, '\0').append(reinterpret_cast<const char*>(&picture.rgb[y * row_bytes]),
                                  row_bytes);
    }
    pieces[index] = {png_chunk("IDAT", deflated_piece(rows, level)),
                     adler32_z(1, zlib_bytes(rows), rows.size()), rows.size()};
  });

  const std::string eight_bit_rgb = "\x08\x02\0\0\0"s;
  const std::string stream_header = "\x78\x01";
  const std::string empty_last_block = "\x03\0"s;
  std::string file =
      "\x89PNG\r\n\x1a\n" +
      png_chunk("IHDR", big_endian(picture.width) + big_endian(picture.height) + eight_bit_rgb) +
      png_chunk("sRGB", "\0"s) + png_chunk("IDAT", stream_header);
  uLong checksum = 1;
  for (const Piece& piece : pieces) {
    file += piece.chunk;
    checksum = adler32_combine(checksum, piece.checksum, static_cast<z_off_t>(piece.length));
  }
  file += png_chunk("IDAT", empty_last_block + big_endian(checksum)) + png_chunk("IEND", "");
  return file;
}

void write_png(const std::filesystem::path& path, const Picture& picture) {
  write_file(path, encode_png(picture));
}

}  // namespace tessera::host
