#include "compiled/nvrtc.hpp"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "compiled/generator.hpp"
#include "compiled/kit.hpp"
#include "compiled/process.hpp"
#include "tessera/error.hpp"
#include "tessera/lattice/engine/gpu_launch.hpp"

namespace tessera::equations {
namespace {

using namespace lattice;

/// NVRTC finds its other half only where the loader does, or if it is loaded already.
void* open_nvrtc_in(const std::string& folder, const std::string& name) {
  void* const library = dlopen(text(folder, "/", name).c_str(), RTLD_NOW | RTLD_LOCAL);
  int major = 0;
  int minor = 0;
  if (library == nullptr) return nullptr;
  reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(library, "nvrtcVersion"))(&major, &minor);
  dlopen(text(folder, "/libnvrtc-builtins.so.", major, ".", minor).c_str(), RTLD_NOW | RTLD_LOCAL);
  return library;
}

void* open_nvrtc() {
  const std::string name = text("libnvrtc.so.", TESSERA_CUDA_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  const char* const home = std::getenv("CUDA_HOME");
  if (library == nullptr && home != nullptr) library = open_nvrtc_in(text(home, "/lib64"), name);
  if (library == nullptr) library = open_nvrtc_in(TESSERA_CUDA_LIBRARIES, name);
  if (library == nullptr)
    throw failed(name,
                 " was not found; install CUDA's NVRTC, or add its folder to LD_LIBRARY_PATH");
  return library;
}

void* nvrtc_function(const char* name) {
  static void* const library = open_nvrtc();
  void* const function = dlsym(library, name);
  if (function == nullptr) throw failed("NVRTC lacks ", name, "; it must be of CUDA 12.8 or later");
  return function;
}

#define TESSERA_NVRTC(name) reinterpret_cast<decltype(&(name))>(nvrtc_function(#name))

void check_nvrtc(nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    throw failed("NVRTC failed: ", TESSERA_NVRTC(nvrtcGetErrorString)(result));
}

/// 1209 for 12.9.
int nvrtc_version() {
  int major = 0;
  int minor = 0;
  check_nvrtc(TESSERA_NVRTC(nvrtcVersion)(&major, &minor));
  return 100 * major + minor;
}

/// The newest that NVRTC knows, up to this one.
int nearest_architecture(int architecture) {
  int count = 0;
  check_nvrtc(TESSERA_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  check_nvrtc(TESSERA_NVRTC(nvrtcGetSupportedArchs)(known.data()));
  std::erase_if(known, [&](int each) { return each > architecture; });
  if (known.empty()) throw failed("NVRTC makes no code for a GPU as old as this one");
  return *std::max_element(known.begin(), known.end());
}

/// A model file starts on the host, and has neither tallies nor a shortcut.
std::vector<std::vector<int>> places_of_parts() {
  std::vector<int> plain{kMeasureKernel, kDeriveKernel};
  std::vector<int> one_to_a_rule{kFineTileKernel, kVolumeKernel};
  for (int stage = 0; stage < kMostStages; ++stage) {
    plain.push_back(kFirstPlainKernel + stage);
    one_to_a_rule.push_back(kFirstBoxKernel + stage);
  }
  return {plain, one_to_a_rule, {kQuickStripKernel}, {kRecordingStripKernel}, {kCoarseTileKernel}};
}

std::string kernel_expression(int place) {
  return text("kernel_at<tessera::generated::Rule, ", place, ">()");
}

template <class GetSize, class Get>
std::string output_of(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()));
  return bytes;
}

}  // namespace

// A line of place and name for each kernel, an empty line, and the image.
std::string GpuCode::to_bytes() const {
  std::string bytes;
  for (const auto& [place, name] : names) bytes += text(place, " ", name, "\n");
  return text(bytes, "\n", image);
}

GpuCode GpuCode::from_bytes(const std::string& bytes) {
  GpuCode code;
  std::size_t line = 0;
  while (bytes.at(line) != '\n') {
    const std::size_t name = bytes.find(' ', line) + 1;
    const std::size_t end = bytes.find('\n', name);
    code.names.emplace_back(std::stoi(bytes.substr(line, name - line)),
                            bytes.substr(name, end - name));
    line = end + 1;
  }
  code.image = bytes.substr(line + 1);
  return code;
}

Nvrtc::Nvrtc(const Program& program, int architecture)
    : source_(text(rule_source(program), "__device__ tessera::lattice::GpuFacts ", kFactsName,
                   " = tessera::lattice::CudaKernels<tessera::generated::Rule>::facts();\n")),
      options_(cuda_kernel_flags()) {
  const int nearest = nearest_architecture(architecture);
  knows_the_gpu_ = nearest == architecture;
  options_.insert(options_.end(), {"-std=c++20", "-default-device", "--minimal", "-w",
                                   text(knows_the_gpu_ ? "-arch=sm_" : "-arch=compute_", nearest)});
  if (nvrtc_version() >= 1209) options_.emplace_back("--no-cache");  // it would be a second one
}

std::vector<std::string> Nvrtc::recipes() const {
  std::vector<std::string> all;
  for (const std::vector<int>& places : places_of_parts()) {
    std::vector<std::string> arguments = options_;
    for (const int place : places) arguments.push_back(kernel_expression(place));
    all.push_back(recipe_of(text("NVRTC ", nvrtc_version()), arguments, cuda_kit(), source_));
  }
  return all;
}

GpuCode Nvrtc::compile(std::size_t part, const std::stop_token& stop) const {
  nvrtcProgram program = nullptr;
  check_nvrtc(TESSERA_NVRTC(nvrtcCreateProgram)(&program, text(cuda_kit(), source_).c_str(),
                                                "rule.cu", 0, nullptr, nullptr));
  const std::shared_ptr<nvrtcProgram> owner(&program, TESSERA_NVRTC(nvrtcDestroyProgram));
  const std::vector<int> places = places_of_parts()[part];
  for (const int place : places)
    check_nvrtc(TESSERA_NVRTC(nvrtcAddNameExpression)(program, kernel_expression(place).c_str()));
  const auto is_stopped = [](void* token, void* /*reserved*/) -> int {
    return static_cast<const std::stop_token*>(token)->stop_requested() ? 1 : 0;
  };
  check_nvrtc(TESSERA_NVRTC(nvrtcSetFlowCallback)(program, is_stopped,
                                                  const_cast<std::stop_token*>(&stop)));

  std::vector<const char*> options(options_.size());
  std::ranges::transform(options_, options.begin(), &std::string::c_str);
  if (TESSERA_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()),
                                         options.data()) != NVRTC_SUCCESS) {
    const std::string log = output_of(program, TESSERA_NVRTC(nvrtcGetProgramLogSize),
                                      TESSERA_NVRTC(nvrtcGetProgramLog));
    throw failed("NVRTC failed: ", first_error(log.c_str()));
  }

  GpuCode code;
  for (const int place : places) {
    const char* name = nullptr;
    check_nvrtc(
        TESSERA_NVRTC(nvrtcGetLoweredName)(program, kernel_expression(place).c_str(), &name));
    if (name != std::string_view("tessera_no_kernel")) code.names.emplace_back(place, name);
  }
  code.image =
      knows_the_gpu_
          ? output_of(program, TESSERA_NVRTC(nvrtcGetCUBINSize), TESSERA_NVRTC(nvrtcGetCUBIN))
          : output_of(program, TESSERA_NVRTC(nvrtcGetPTXSize), TESSERA_NVRTC(nvrtcGetPTX));
  return code;
}

}  // namespace tessera::equations
