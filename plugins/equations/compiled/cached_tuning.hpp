// Kernels from the cache at once, or else from a compiler in the background.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "compiled/cache.hpp"
#include "model/tuning.hpp"

namespace tessera::equations {

/// One Program's kernels for one kind of processor, in parts that are compiled and cached apart.
/// The first is enough to run. Each call throws a sentence for the user if it fails.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  /// For each part, all on which its bytes depend.
  [[nodiscard]] virtual std::vector<std::string> recipes() const = 0;
  /// Several parts may be compiled at once.
  [[nodiscard]] virtual std::string compile(std::size_t part, const KernelCache& cache,
                                            const std::stop_token& stop) const = 0;
  /// The first part comes first. It gives the kernels, which the others may improve.
  virtual const lattice::Kernels& load(std::size_t part, const std::string& bytes) = 0;
};

class CachedTuning final : public Tuning {
 public:
  CachedTuning(const std::function<std::unique_ptr<Toolchain>()>& make_toolchain,
               KernelCache cache);
  ~CachedTuning() override;

  State poll() override { return {kernels_, failure_}; }
  State wait(const Host& host) override { return wait_until(host, false); }
  State wait_for_all(const Host& host) override { return wait_until(host, true); }

  [[nodiscard]] const Toolchain& toolchain() const { return *toolchain_; }

 private:
  State wait_until(const Host& host, bool all);
  [[nodiscard]] bool load_cached(std::size_t part);
  void make(std::size_t part);
  /// Notes the end of a part, and the first failure.
  void finish(const char* failure);

  const KernelCache cache_;
  std::unique_ptr<Toolchain> toolchain_;
  std::vector<std::string> recipes_;
  std::atomic<const lattice::Kernels*> kernels_ = nullptr;
  std::atomic<const std::string*> failure_ = nullptr;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string reason_;
  std::size_t unfinished_ = 0;
  std::size_t awaited_ = 0;  ///< of the first parts

  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

}  // namespace tessera::equations
