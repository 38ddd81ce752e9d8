// Compiled kernels, kept for a user's later runs. Nothing here fails: without a folder that is the
// user's alone, or with a damaged entry, kernels are compiled again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "compiled/files.hpp"

namespace tessera::equations {

class KernelCache {
 public:
  static constexpr std::uintmax_t kUsualBytes = 256U << 20;

  /// `kernels` in $TESSERA_CACHE, $XDG_CACHE_HOME/tessera or ~/.cache/tessera; empty without any.
  static std::filesystem::path usual_folder();

  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = kUsualBytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// `recipe` is all on which the bytes depend. It is stored whole, so no two are ever confused.
  [[nodiscard]] std::optional<std::string> find(std::string_view recipe) const;
  /// Then removes the entries that were used longest ago, down to the bound.
  void store(std::string_view recipe, std::string_view bytes) const;

  /// Waits while another run makes these kernels, and keeps the others waiting while the result
  /// lives. A kill releases it.
  [[nodiscard]] Descriptor claim(std::string_view recipe, const std::stop_token& stop) const;

  /// Here if possible, where one that a kill left behind is removed later. This alone can throw.
  [[nodiscard]] WorkFolder make_work_folder() const;

 private:
  [[nodiscard]] bool is_private() const;
  /// Makes the folder, and returns whether it may be used.
  [[nodiscard]] bool prepare() const;
  [[nodiscard]] std::filesystem::path file_of(std::string_view recipe) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace tessera::equations
