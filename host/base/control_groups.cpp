#include "host/base/control_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace tessera::host {

std::vector<ControlGroup> control_groups(std::string_view controller,
                                         const std::filesystem::path& root) {
  std::vector<ControlGroup> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, name);) {
    const bool unified = controllers.empty();
    if (!unified &&
        fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / (unified ? "" : controller);
    for (auto group = std::filesystem::path(name).relative_path();; group = group.parent_path()) {
      groups.push_back({mount / group, unified ? 2 : 1});
      if (group.empty()) break;
    }
  }
  return groups;
}

std::optional<uint64_t> number_in(const std::filesystem::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string word; !key.empty() && stream >> word && word != key;) {
  }
  uint64_t number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

unsigned cores_within_quota(unsigned cores, const std::filesystem::path& root) {
  int64_t usable = cores;
  for (const ControlGroup& group : control_groups("cpu", root)) {
    int64_t quota = 0;  // "max" and -1 stand for none
    int64_t period = 0;
    if (group.version == 2) {
      std::ifstream(group.folder / "cpu.max") >> quota >> period;
    } else {
      std::ifstream(group.folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) usable = std::min(usable, (quota + period - 1) / period);
  }
  return static_cast<unsigned>(usable);
}

}  // namespace tessera::host
