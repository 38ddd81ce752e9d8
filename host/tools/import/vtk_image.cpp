#include "host/tools/import/vtk_image.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <sstream>
#include <utility>

#include "host/base/memory.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host::ready {
namespace {

constexpr uint64_t most_cells = uint64_t{1} << 36;
constexpr uint64_t most_components = 1024;

// VTK encodes a header and its data apart, so padding may come in the middle.
std::string from_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t held = 0;
  int bits = 0;
  for (const char letter : text) {
    if (letter == '=') bits = 0;
    const size_t digit = digits.find(letter);
    if (digit == std::string_view::npos) continue;
    held = held << 6 | digit;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  return bytes;
}

Extents extents_of(const Element& image) {
  std::istringstream ends(image.word("WholeExtent"));
  Extents size{};
  uint64_t cells = 1;
  for (uint64_t& side : size) {
    int32_t first = 0;
    int32_t last = 0;
    if (!(ends >> first >> last) || last < first) {
      throw image.refusal("WholeExtent must give the first and last cell along x, y and z");
    }
    side = int64_t{last} - first + 1;
    if (side > most_cells / cells) throw image.refusal("the image is absurdly large");
    cells *= side;
  }
  return size;
}

}  // namespace

VtkImage::VtkImage(std::string_view bytes) {
  const size_t appended = bytes.find("<AppendedData encoding=\"raw\"");
  const size_t mark = bytes.find('_', appended);
  if (mark == std::string_view::npos) {
    root_ = parse_xml(bytes);
  } else {
    raw_ = bytes.substr(mark + 1);
    root_ = parse_xml(std::string(bytes.substr(0, appended)) + "</VTKFile>");
  }
  if (root_.name != "VTKFile")
    throw root_.refusal("this is not a VTK file, as Ready's patterns are");
  if (root_.word("type") == "UnstructuredGrid") {
    throw root_.refusal("the pattern lies on a mesh; only those on a grid (.vti) can be imported");
  }
  size_ = extents_of(root_.child("ImageData"));
  if (root_.word_or("byte_order", "") == "BigEndian") order_ = ByteOrder::big;
}

const Element& VtkImage::point_data() const {
  return root_.child("ImageData").child("Piece").child("PointData");
}

bool VtkImage::has_doubles() const {
  return point_data().child("DataArray").word("type") == "Float64";
}

std::vector<double> VtkImage::values(const std::string& name, size_t index) const {
  const Element& data = point_data();
  const auto named = std::ranges::find_if(
      data.children, [&](const Element& array) { return array.word_or("Name", "") == name; });
  const bool is_shared = data.children.size() == 1;
  const Element& array =
      !is_shared && named != data.children.end() ? *named : data.child("DataArray");
  const uint64_t components = array.attributes.contains("NumberOfComponents")
                                  ? array.count("NumberOfComponents", most_components)
                                  : 1;
  if (is_shared ? index >= components : named == data.children.end() || components != 1) {
    throw data.refusal("the image holds no values of the chemical " + name);
  }
  const uint64_t cells = size_[0] * size_[1] * size_[2];
  require_memory(3 * sizeof(double) * cells * components, "the pattern's image");
  std::vector<double> all = numbers_in(array, cells * components);
  for (uint64_t cell = 0; is_shared && cell < cells; ++cell)
    all[cell] = all[cell * components + index];
  all.resize(cells);
  return all;
}

std::vector<double> VtkImage::numbers_in(const Element& array, uint64_t count) const {
  std::vector<double> numbers;
  if (array.word("format") == "ascii") {
    std::istringstream words(array.text);
    for (std::string word; words >> word;) numbers.push_back(array.number_in(word, "each value"));
    if (numbers.size() == count) return numbers;
    throw array.refusal(fmt::format("the array has {} values, not {}", numbers.size(), count));
  }
  const std::string type = array.word("type");
  if (type != "Float32" && type != "Float64") {
    throw array.refusal("the array is of " + excerpt(type) + ", not of Float32 or Float64");
  }
  const size_t width = type == "Float32" ? sizeof(float) : sizeof(double);
  const std::string bytes = bytes_in(array, count * width);
  numbers.reserve(count);
  for (size_t at = 0; at < bytes.size(); at += width) {
    const uint64_t bits = unsigned_from(std::string_view(bytes).substr(at, width), order_);
    numbers.push_back(width == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                             : std::bit_cast<double>(bits));
  }
  return numbers;
}

// Plain data follows its length. Packed data follows the number of its blocks, their unpacked
// length, that of the last one, and the packed length of each.
std::string VtkImage::bytes_in(const Element& array, uint64_t count) const {
  std::string stored;
  if (array.word("format") != "appended") {
    stored = from_base64(array.text);
  } else if (!raw_.empty()) {
    stored = raw_.substr(array.count("offset", raw_.size()));
  } else {
    std::string_view text = root_.child("AppendedData").text;
    text.remove_prefix(text.find('_') + 1);
    stored = from_base64(text.substr(array.count("offset", text.size())));
  }
  const auto damaged = [&] { return array.refusal("the array's data is cut off or damaged"); };
  std::string_view rest = stored;
  const auto take = [&](uint64_t length) {
    if (length > rest.size()) throw damaged();
    return std::exchange(rest, rest.substr(length)).substr(0, length);
  };
  const size_t word = root_.word_or("header_type", "") == "UInt64" ? 8 : 4;
  const auto take_number = [&] { return unsigned_from(take(word), order_); };
  const std::string compressor = root_.word_or("compressor", "");
  if (compressor.empty()) {
    if (take_number() != count) throw damaged();
    return std::string(take(count));
  }
  if (compressor != "vtkZLibDataCompressor") {
    throw root_.refusal("the image is packed by " + excerpt(compressor) + "; only zlib is read");
  }
  const uint64_t blocks = take_number();
  take(2 * word);
  std::vector<uint64_t> lengths;
  while (lengths.size() < blocks) lengths.push_back(take_number());
  std::string bytes(count, '\0');
  uint64_t filled = 0;
  for (const uint64_t length : lengths) {
    uLongf room = count - filled;
    if (uncompress(reinterpret_cast<Bytef*>(bytes.data() + filled), &room,
                   reinterpret_cast<const Bytef*>(take(length).data()), length) != Z_OK) {
      throw damaged();
    }
    filled += room;
  }
  if (filled != count) throw damaged();
  return bytes;
}

}  // namespace tessera::host::ready
