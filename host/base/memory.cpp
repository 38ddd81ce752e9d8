#include "host/base/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>

#include "host/base/control_groups.hpp"
#include "host/base/error.hpp"

namespace tessera::host {
namespace {

using std::filesystem::path;

constexpr uint64_t unlimited_memory = std::numeric_limits<uint64_t>::max();

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

struct GroupFiles {
  const char* limit;
  const char* usage;
  std::array<const char*, 2> reclaimable;
};

constexpr GroupFiles groups_v2{"memory.max", "memory.current", {"inactive_file", "active_file"}};
constexpr GroupFiles groups_v1{
    "memory.limit_in_bytes", "memory.usage_in_bytes", {"total_inactive_file", "total_active_file"}};

uint64_t left_in_groups(const path& root) {
  uint64_t left = unlimited_memory;
  for (const auto& [folder, version] : control_groups("memory", root)) {
    const GroupFiles& files = version == 2 ? groups_v2 : groups_v1;
    const auto limit = number_in(folder / files.limit);
    if (!limit) continue;
    uint64_t used = number_in(folder / files.usage).value_or(0);
    for (const char* key : files.reclaimable)
      used = left_of(used, number_in(folder / "memory.stat", key).value_or(0));
    left = std::min(left, left_of(*limit, used));
  }
  return left;
}

uint64_t left_in_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited_memory;
  return left_of(limit.rlim_cur, number_in("/proc/self/status", "VmSize:").value_or(0) * 1024);
}

}  // namespace

uint64_t free_memory(const path& root) {
  const auto kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
  const uint64_t machine =
      kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min({machine, left_in_groups(root), left_in_address_space()});
}

uint64_t resident_memory() { return number_in("/proc/self/status", "VmRSS:").value_or(0) * 1024; }

void require_memory(uint64_t bytes, std::string_view what) {
  const uint64_t available = free_memory();
  if (bytes <= available) return;
  throw bad_input(fmt::format("{} needs {} of memory, but only {} is free", what,
                              format_bytes(bytes), format_bytes(available)));
}

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) ++unit;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

}  // namespace tessera::host
