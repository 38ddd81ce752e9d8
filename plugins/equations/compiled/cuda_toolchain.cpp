// Loads what NVRTC made of a rule, for the SDK's launcher.
#include "compiled/cached_tuning.hpp"
#include "compiled/nvrtc.hpp"
#include "tessera/cuda/runtime.cuh"
#include "tessera/lattice/engine/gpu_queue.hpp"

namespace tessera::equations {
namespace {

int architecture_of(int device) {
  constexpr const char* kDoing = "reading the GPU's properties";
  int major = 0;
  int minor = 0;
  cuda::check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), kDoing);
  cuda::check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), kDoing);
  return 10 * major + minor;
}

class CudaToolchain final : public Toolchain {
 public:
  CudaToolchain(const Program& program, int device)
      : device_(device), nvrtc_(program, architecture_of(device)) {}

  [[nodiscard]] std::vector<std::string> recipes() const override { return nvrtc_.recipes(); }

  [[nodiscard]] std::string compile(std::size_t part, const KernelCache& /*cache*/,
                                    const std::stop_token& stop) const override {
    return nvrtc_.compile(part, stop).to_bytes();
  }

  // No library is ever unloaded: the launcher remembers each kernel's limits by its handle.
  const lattice::Kernels& load(std::size_t part, const std::string& bytes) override {
    constexpr const char* kDoing = "loading the model's kernels";
    const GpuCode code = GpuCode::from_bytes(bytes);
    if (code.names.empty()) return kernels_;
    cudaLibrary_t library = nullptr;
    cuda::check(cudaSetDevice(device_), kDoing);
    cuda::check(
        cudaLibraryLoadData(&library, code.image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        kDoing);
    for (const auto& [place, name] : code.names) {
      cudaKernel_t kernel = nullptr;
      cudaFuncAttributes unused{};
      cuda::check(cudaLibraryGetKernel(&kernel, library, name.c_str()), kDoing);
      // This brings it to the GPU, so that a failure is not left for a launch.
      cuda::check(cudaFuncGetAttributes(&unused, static_cast<const void*>(kernel)), kDoing);
      rule_.kernels[place] = kernel;
    }
    if (part > 0) return kernels_;
    void* facts = nullptr;
    cuda::check(cudaLibraryGetGlobal(&facts, nullptr, library, kFactsName), kDoing);
    cuda::check(cudaMemcpy(&rule_.facts, facts, sizeof rule_.facts, cudaMemcpyDeviceToHost),
                kDoing);
    return kernels_ = lattice::cuda_kernels(rule_);
  }

 private:
  int device_;
  Nvrtc nvrtc_;
  lattice::GpuRule rule_;
  lattice::Kernels kernels_;
};

}  // namespace

std::unique_ptr<Tuning> tune_for_cuda(const std::shared_ptr<const Program>& program, int device) {
  return std::make_unique<CachedTuning>(
      [&] { return std::make_unique<CudaToolchain>(*program, device); },
      KernelCache(KernelCache::usual_folder()));
}

}  // namespace tessera::equations
