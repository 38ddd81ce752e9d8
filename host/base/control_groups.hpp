#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace tessera::host {

struct ControlGroup {
  std::filesystem::path folder;
  int version = 2;
};

/// The groups whose limits of this kind ("memory", "cpu") bind this process: its own and all above
/// it. `root` is where /proc and /sys are found.
[[nodiscard]] std::vector<ControlGroup> control_groups(std::string_view controller,
                                                       const std::filesystem::path& root);

/// For the kernel's files: the number after the word `key`, or with no key the first word.
[[nodiscard]] std::optional<uint64_t> number_in(const std::filesystem::path& file,
                                                std::string_view key = {});

/// `cores`, or as many of them as a container's quota of processor time can keep busy.
[[nodiscard]] unsigned cores_within_quota(unsigned cores, const std::filesystem::path& root = "/");

}  // namespace tessera::host
