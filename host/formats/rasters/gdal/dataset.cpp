#include "host/formats/rasters/gdal/dataset.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <fmt/format.h>
#include <gdal_frmts.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

struct AllowedDriver {
  const char* name;
  void (*enrol)();
};

// None of these can name another data set or a network address, as VRT can.
constexpr std::array<AllowedDriver, 9> allowed_drivers{{
    {"GTiff", GDALRegister_GTiff},
    {"HFA", GDALRegister_HFA},
    {"PNG", GDALRegister_PNG},
    {"JPEG", GDALRegister_JPEG},
    {"BMP", GDALRegister_BMP},
    {"SRTMHGT", GDALRegister_SRTMHGT},
    {"LCP", GDALRegister_LCP},
    {"ENVI", GDALRegister_ENVI},
    {"EHdr", GDALRegister_EHdr},
}};

// These codecs only warn of corrupt data. Other warnings are about harmless oddities in tags.
bool tells_of_damage(std::string_view warning) {
  return std::ranges::any_of(std::array{"JPEGLib:", "libjpeg:", "PackBitsDecode:", "Fax3", "Fax4"},
                             [&](const char* codec) { return warning.starts_with(codec); });
}

// GDAL passes over a sidecar that it cannot read, and would open a mask in any format.
void check_sidecar(const std::filesystem::path& file) {
  const std::string ending = lower_case(file.extension().string());
  if (ending == ".msk" && image_format(read_head(file, signature_bytes)) != ImageFormat::tiff)
    throw bad_file(file, "this mask is not a TIFF; mend the file or remove it");
  if (ending != ".xml" || readable_file_size(file) == 0) return;
  CPLXMLNode* const tree = CPLParseXMLFile(file.c_str());
  if (tree == nullptr)
    throw bad_file(file, "the XML is cut off or broken; mend the file or remove it");
  CPLDestroyXMLNode(tree);
}

}  // namespace

void register_drivers() {
  for (const AllowedDriver& driver : allowed_drivers) driver.enrol();
}

GdalCalls::GdalCalls(Purpose purpose) {
  CPLPushErrorHandlerEx(
      [](CPLErr level, CPLErrorNum /*number*/, const char* message) {
        auto& self = *static_cast<GdalCalls*>(CPLGetErrorHandlerUserData());
        if (self.said_.size() < 1 << 16) self.said_.append(message).push_back('\n');
        if (std::string_view(message).starts_with("PROJ:")) return;  // no fault of the file's
        if (self.problem_.empty() && (level >= CE_Failure || tells_of_damage(message)))
          self.problem_ = message;
      },
      this);
  pin("GDAL_PAM_ENABLED", purpose == Purpose::reading ? "YES" : "NO");
  pin("GDAL_GEOREF_SOURCES", "PAM,INTERNAL,TABFILE,WORLDFILE");
  pin("GTIFF_REPORT_COMPD_CS", "YES");
  pin("GTIFF_IGNORE_READ_ERRORS", "NO");
  pin("GTIFF_POINT_GEO_IGNORE", "NO");
  pin("GTIFF_HONOUR_NEGATIVE_SCALEY", "NO");
  pin("GDAL_NUM_THREADS", "1");
}

GdalCalls::~GdalCalls() {
  for (const auto& [key, value] : earlier_settings_)
    CPLSetThreadLocalConfigOption(key, value ? value->c_str() : nullptr);
  CPLPopErrorHandler();
}

void GdalCalls::pin(const char* key, const char* value) {
  const char* const earlier = CPLGetThreadLocalConfigOption(key, nullptr);
  earlier_settings_.emplace_back(
      key, earlier != nullptr ? std::optional<std::string>(earlier) : std::nullopt);
  CPLSetThreadLocalConfigOption(key, value);
}

std::string GdalCalls::take_problem() { return std::exchange(problem_, {}); }

bool GdalCalls::has_said(std::string_view words) const {
  return said_.find(words) != std::string::npos;
}

Dataset::Dataset(const GdalFile& file, std::uint64_t tiff_page) : file_(file) {
  std::vector<const char*> drivers;
  for (const AllowedDriver& driver : allowed_drivers) drivers.push_back(driver.name);
  drivers.push_back(nullptr);
  std::vector<std::string> names{path().filename()};
  for (const std::filesystem::path& sidecar : file.sidecars) {
    if (tiff_page != 0) break;
    check_sidecar(sidecar);
    names.push_back(sidecar.filename());
  }
  std::vector<const char*> siblings;
  for (const std::string& name : names) siblings.push_back(name.c_str());
  siblings.push_back(nullptr);
  // An absolute path of a file that exists cannot be taken for an address or a driver's prefix.
  const std::string name = (tiff_page != 0 ? fmt::format("GTIFF_DIR:off:{}:", tiff_page) : "") +
                           absolute(path()).string();
  dataset_.reset(GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, drivers.data(),
                            nullptr, siblings.data()));
  if (!dataset_ || GDALGetRasterCount(get()) == 0) throw unreadable(calls_.take_problem());
  width = GDALGetRasterXSize(get());
  height = GDALGetRasterYSize(get());
  bands = GDALGetRasterCount(get());
}

Error Dataset::unreadable(std::string reason) const {
  for (const std::string& name : {absolute(path()).string(), path().filename().string()}) {
    if (reason.starts_with(name + ": ") || reason.starts_with(name + ", "))
      reason.erase(0, name.size() + 2);
  }
  return bad_file(path(), "this file is cut off, damaged or of a kind that cannot be read" +
                              (reason.empty() ? "" : ": " + reason));
}

std::string Dataset::driver() const { return GDALGetDriverShortName(GDALGetDatasetDriver(get())); }

std::string Dataset::metadata(const char* key) const {
  return text_or_empty(GDALGetMetadataItem(get(), key, nullptr));
}

SampleType Dataset::sample_type(int number) const {
  const GDALDataType type = GDALGetRasterDataType(band(number));
  if (GDALDataTypeIsComplex(type) != 0) throw bad_file(path(), "it holds complex numbers");
  const auto structure = [&](const char* key) {
    return text_or_empty(GDALGetMetadataItem(band(number), key, "IMAGE_STRUCTURE"));
  };
  const bool is_signed = GDALDataTypeIsSigned(type) != 0 || structure("PIXELTYPE") == "SIGNEDBYTE";
  const std::uint64_t bits = GDALGetDataTypeSizeBits(type);
  return {GDALDataTypeIsFloating(type) != 0 ? SampleType::Kind::real
          : is_signed                       ? SampleType::Kind::signed_integer
                                            : SampleType::Kind::unsigned_integer,
          static_cast<unsigned>(
              std::clamp<std::uint64_t>(parse_count(structure("NBITS")).value_or(bits), 1, bits))};
}

void Dataset::require_size(std::uint64_t bytes_per_pixel) const {
  // Compression has no bound here, but a file that packs better than this is hardly a real one.
  constexpr std::uint64_t best_ratio = 1 << 15;
  constexpr std::uint64_t cells_never_doubted = 1 << 24;
  const std::uint64_t size = readable_file_size(path());
  const std::uint64_t sample_bytes = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band(1)));
  // GDAL would fill up a short ENVI file with zeros.
  const std::uint64_t most_cells = driver() == "ENVI"
                                       ? size / (bands * sample_bytes)
                                       : std::max(size * best_ratio, cells_never_doubted);
  require_raster_size(path(), width, height, bytes_per_pixel, most_cells);
  int block_width = 0;
  int block_height = 0;
  GDALGetBlockSize(band(1), &block_width, &block_height);
  require_raster_size(path(), block_width, block_height, 2 * bands * sample_bytes, most_cells);
}

void Dataset::read_rows(GDALRasterBandH source, std::uint64_t y, std::span<double> samples) {
  const int columns = static_cast<int>(width);
  const int rows = static_cast<int>(samples.size() / width);
  calls_.take_problem();
  const CPLErr status = GDALRasterIOEx(source, GF_Read, 0, static_cast<int>(y), columns, rows,
                                       samples.data(), columns, rows, GDT_Float64, 0, 0, nullptr);
  const std::string problem = calls_.take_problem();
  if (status != CE_None || !problem.empty()) throw unreadable(problem);
  // Before 3.7, GDAL gives signed bytes as unsigned ones.
  if (text_or_empty(GDALGetMetadataItem(source, "PIXELTYPE", "IMAGE_STRUCTURE")) != "SIGNEDBYTE")
    return;
  for (double& sample : samples) sample -= sample >= 128 ? 256 : 0;
}

}  // namespace tessera::host
