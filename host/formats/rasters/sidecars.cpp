#include "host/formats/rasters/sidecars.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "host/formats/rasters/decoding.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

using std::filesystem::path;

constexpr std::array world_endings{".tfw",   ".tifw", ".tiffw", ".pgw", ".pngw", ".jgw", ".jpgw",
                                   ".jpegw", ".bpw",  ".bmpw",  ".blw", ".bilw", ".wld"};
constexpr std::array other_endings{".aux.xml", ".aux", ".msk", ".tab", ".prj", ".hdr", ".ige"};

bool ends_in_any(const path& file, const auto& endings) {
  const std::string name = lower_case(file.filename().string());
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

void add_if_present(std::vector<path>& files, const path& start, std::string ending) {
  std::error_code ignored;
  if (!is_regular_file(path(start) += ending, ignored))
    std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::toupper(c); });
  if (is_regular_file(path(start) += ending, ignored)) files.push_back(path(start) += ending);
}

}  // namespace

bool is_world_file(const path& file) { return ends_in_any(file, world_endings); }

bool is_sidecar(const path& file) {
  return is_world_file(file) || ends_in_any(file, other_endings);
}

bool is_sidecar_of(const path& file, const path& raster) {
  const path start = file.stem();
  return file != raster && is_sidecar(file) && file.parent_path() == raster.parent_path() &&
         (start == raster.stem() || start == raster.stem().stem() || start == raster.filename() ||
          start.stem() == raster.filename());
}

std::vector<path> sidecars_of(const path& file) {
  const std::string head = read_head(file, signature_bytes);
  std::vector<path> found;
  if (head.starts_with("\x93NUMPY") || head.starts_with("\x89HDF")) return found;
  const std::string ending = lower_case(file.extension().string());
  path start = path(file).replace_extension();
  const bool is_picture = image_format(head) != ImageFormat::none;
  if (!is_picture && !is_binary_map(file, head)) {
    add_if_present(found, ending == ".gz" ? start.replace_extension() : start, ".prj");
    return found;
  }
  if (ending.size() > 2) {
    add_if_present(found, start, {'.', ending[1], ending.back(), 'w'});
    add_if_present(found, start, ending + "w");
  }
  std::erase_if(found, [](const path& each) { return !is_world_file(each); });
  add_if_present(found, start, ".wld");
  if (!found.empty() || !is_picture) add_if_present(found, start, ".prj");
  for (const char* each : {".aux", ".tab"}) add_if_present(found, start, each);
  for (const char* each : {".aux.xml", ".aux", ".msk"}) add_if_present(found, file, each);
  if (is_picture) return found;
  for (const char* each : {".hdr", ".ige"}) add_if_present(found, start, each);
  add_if_present(found, file, ".hdr");
  return found;
}

bool is_binary_map(const path& file, std::string_view head) {
  const std::string ending = lower_case(file.extension().string());
  if (head.starts_with("EHFA_HEADER_TAG") || ending == ".lcp" || ending == ".hgt") return true;
  // Raw numbers have no signature, only a header beside them, which a text grid may share.
  if (ending == ".asc" || ending == ".rle" || ending == ".gz" || ending == ".txt" ||
      lower_case(head).find("ncols") != std::string::npos) {
    return false;
  }
  std::vector<path> headers;
  for (const path& start : {path(file).replace_extension(), file})
    add_if_present(headers, start, ".hdr");
  return !headers.empty();
}

}  // namespace tessera::host
