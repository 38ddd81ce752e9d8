#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>

#include "host/base/log.hpp"
#include "host/base/module.hpp"
#include "host/formats/rasters/gdal.hpp"

namespace tessera::host {
namespace {

struct LoadedGdal {
  LoadedGdal() {
    const std::filesystem::path file = module_file("gdal");
    if (!exists(file)) {
      problem = fmt::format(
          "Tessera was built without it ({} is missing); install libgdal-dev and "
          "build again",
          file.string());
      return;
    }
    void* const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* const symbol = library == nullptr ? nullptr : dlsym(library, "tessera_gdal");
    if (symbol == nullptr) {
      problem = fmt::format("it cannot be loaded: {}", dlerror());
      return;
    }
    gdal = reinterpret_cast<decltype(&tessera_gdal)>(symbol)();
  }

  const Gdal* gdal = nullptr;
  std::string problem;
};

const LoadedGdal& loaded_gdal() {
  static const LoadedGdal loaded;
  return loaded;
}

}  // namespace

const Gdal& gdal_for(const std::filesystem::path& file) {
  if (loaded_gdal().gdal != nullptr) return *loaded_gdal().gdal;
  throw failure(fmt::format("{} needs GDAL, but {}", file.string(), loaded_gdal().problem));
}

bool can_write_geotiff() {
  static std::once_flag told;
  if (loaded_gdal().gdal != nullptr) return true;
  std::call_once(
      told, [] { warn("no GeoTIFF is written: that needs GDAL, but " + loaded_gdal().problem); });
  return false;
}

}  // namespace tessera::host
