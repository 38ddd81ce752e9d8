#include "tests/support/support.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "host/base/module.hpp"
#include "host/front/location.hpp"

namespace tessera::test {
namespace {

// Each test program is a front end of its own.
[[maybe_unused]] const bool knows_its_modules =
    (host::use_modules_of(host::own_installation()), true);

}  // namespace

// Asks the driver directly, so that a fault in the host cannot turn GPU tests into skips.
bool has_gpu() {
  static const bool found = [] {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (driver == nullptr) return false;
    const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
    const auto count = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
    int devices = 0;
    return start != nullptr && count != nullptr && start(0) == 0 && count(&devices) == 0 &&
           devices > 0;
  }();
  return found;
}

bool gpu_required() {
  const char* value = std::getenv("TESSERA_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tessera-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = std::filesystem::canonical(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::filesystem::path& name,
                                        std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + file.string());
  }
  return file;
}

std::string file_contents(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

std::filesystem::path build_folder() { return host::own_installation().prefix(); }

std::filesystem::path tessera_program() { return host::own_installation().program(); }

std::filesystem::path plugin_file(const std::string& name) {
  return build_folder() / "plugins" / (name + ".so");
}

std::filesystem::path test_plugin_file(const std::string& name) {
  return build_folder() / "test-plugins" / (name + ".so");
}

host::Command tessera_command(std::vector<std::string> arguments,
                              const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), tessera_program());
  return {std::move(arguments),
          folder,
          {"TESSERA_PLUGIN_PATH", "XDG_DATA_HOME=/nonexistent",
           "XDG_CACHE_HOME=" + (build_folder() / "test-cache").string()}};
}

host::ProcessResult run_tessera(std::vector<std::string> arguments,
                                const std::filesystem::path& folder) {
  return run_process(tessera_command(std::move(arguments), folder), host::Seconds(500));
}

std::string library_path_from(const std::filesystem::path& folder) {
  const char* const others = std::getenv("LD_LIBRARY_PATH");
  return others != nullptr ? folder.string() + ":" + others : folder.string();
}

}  // namespace tessera::test
