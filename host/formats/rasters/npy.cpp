// NumPy's format: a signature, a version, and a Python dictionary that describes the values after
// it.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/rasters/formats.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::size_t longest_npy_header = 65536;

struct NpyLayout {
  SampleType type;
  ByteOrder order = ByteOrder::little;
  bool column_major = false;
};

std::string take_bytes(ByteReader& reader, std::size_t count) {
  std::string bytes;
  if (reader.append_to(bytes, count) < count)
    throw bad_file(reader.path(), "this .npy file is cut off");
  return bytes;
}

std::string take_npy_header(ByteReader& reader) {
  const int version = static_cast<unsigned char>(take_bytes(reader, 8)[6]);
  if (version < 1 || version > 3) {
    throw bad_file(reader.path(),
                   fmt::format(".npy version {} is unknown; 1 to 3 are read", version));
  }
  const std::uint64_t size =
      unsigned_from(take_bytes(reader, version == 1 ? 2 : 4), ByteOrder::little);
  if (size > longest_npy_header) throw bad_file(reader.path(), "its .npy header is absurdly long");
  std::string header = take_bytes(reader, size);
  std::replace(header.begin(), header.end(), '"', '\'');
  return header;
}

// The rest of the header, from the value of a key on.
std::string_view after_key(const std::filesystem::path& path, std::string_view header,
                           std::string_view key) {
  const std::size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) {
    throw bad_file(path, fmt::format("its .npy header has no '{}'", key));
  }
  return trim(header.substr(colon + 1));
}

void parse_dtype(const std::filesystem::path& path, std::string_view text, NpyLayout& layout) {
  if (!text.starts_with('\''))
    throw bad_file(path, "this array holds records; save one field of it");
  const std::string_view name = text.substr(1, text.find('\'', 1) - 1);
  const std::string_view code = name.substr(name.find_first_of("<>|=") == 0 ? 1 : 0);
  const bool known = code.size() == 2 && code.find_first_of("biuf") == 0 &&
                     code.find_first_of("1248") == 1 && code != "f1";
  if (!known) {
    throw bad_file(path, fmt::format("the dtype {} is not a bool, an integer or a float of up to "
                                     "64 bits; convert the array with astype(float)",
                                     excerpt(name)));
  }
  using Kind = SampleType::Kind;
  layout.type.kind = code[0] == 'f'   ? Kind::real
                     : code[0] == 'i' ? Kind::signed_integer
                                      : Kind::unsigned_integer;
  layout.type.bits = 8 * static_cast<unsigned>(code[1] - '0');
  layout.order = name.starts_with('>') ? ByteOrder::big : ByteOrder::little;
}

// Without its values.
Raster parse_shape(const std::filesystem::path& path, std::string_view text) {
  const std::string_view tuple = text.substr(0, text.find(')') + 1);
  const auto wrong = [&] {
    return bad_file(
        path,
        fmt::format(
            "the array's shape {} is not (planes, rows, columns), (rows, columns) or (columns,)",
            excerpt(tuple)));
  };
  std::string words(tuple);
  // Python 2 wrote 3L for a long integer.
  std::replace_if(
      words.begin(), words.end(),
      [](char c) { return c == '(' || c == ')' || c == ',' || c == 'L'; }, ' ');
  std::vector<std::uint64_t> shape;
  for (std::string_view rest = trim(words); !rest.empty();) {
    const auto length = parse_count(take_word(rest));
    if (!length) throw wrong();
    shape.push_back(*length);
  }
  // A single frame or a single channel adds no axis.
  if (shape.size() == 4 && shape.front() == 1) shape.erase(shape.begin());
  if (shape.size() == 4 && shape.back() == 1) shape.pop_back();
  Raster raster;
  raster.may_be_one_cell_wide = shape.size() == 3 && shape.front() > 1 && shape.back() == 1;
  if (raster.may_be_one_cell_wide) shape.pop_back();
  if (shape.empty() || shape.size() > 3) throw wrong();
  raster.is_volume = shape.size() == 3;
  shape.insert(shape.begin(), 3 - shape.size(), 1);
  raster.depth = shape[0];
  raster.height = shape[1];
  raster.width = shape[2];
  return raster;
}

}  // namespace

Raster read_npy(const std::filesystem::path& path) {
  ByteReader reader(path, std::numeric_limits<std::uint64_t>::max());
  const std::string header = take_npy_header(reader);
  NpyLayout layout;
  parse_dtype(path, after_key(path, header, "descr"), layout);
  Raster raster = parse_shape(path, after_key(path, header, "shape"));
  layout.column_major = after_key(path, header, "fortran_order").starts_with("True");
  const std::size_t size = layout.type.bits / 8;
  require_volume_size(path, raster.width, raster.height, raster.depth,
                      most_unpacked_bytes(path) / size);

  constexpr std::uint64_t values_a_read = 8192;
  const std::uint64_t count = raster.cell_count();
  raster.values.resize(count);
  const auto transposed = [&raster](std::uint64_t index) {
    const std::uint64_t in_plane = index / raster.depth;
    return (index % raster.depth * raster.height + in_plane % raster.height) * raster.width +
           in_plane / raster.height;
  };
  for (std::uint64_t i = 0; i < count;) {
    const std::string bytes = take_bytes(reader, std::min(values_a_read, count - i) * size);
    for (std::string_view rest = bytes; !rest.empty(); rest.remove_prefix(size), ++i) {
      const std::uint64_t place = layout.column_major ? transposed(i) : i;
      raster.values[place] = layout.type.value(unsigned_from(rest.substr(0, size), layout.order));
    }
  }
  if (std::string extra; reader.append_to(extra, 1) > 0) {
    raster.remarks.notes.emplace_back("read the first array only; more data follows it");
  }
  return raster;
}

}  // namespace tessera::host
