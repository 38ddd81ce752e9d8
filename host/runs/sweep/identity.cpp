#include "host/runs/sweep/identity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/rasters/sidecars.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view plugin_key = "plugin_sha256 = \"";
constexpr std::string_view defaults_key = "defaults = [";

std::string default_line(std::string_view name) { return fmt::format("{} by default", name); }

// The list of the parameters at their defaults becomes a line for each.
void spread_defaults(std::vector<std::string>& lines) {
  const auto list = std::ranges::find_if(
      lines, [](const std::string& line) { return line.starts_with(defaults_key); });
  if (list == lines.end()) return;
  std::string text = list->substr(defaults_key.size());
  std::erase_if(text, [](char letter) { return letter == '"' || letter == ' ' || letter == ']'; });
  std::vector<std::string> names = split_list(text, ',');
  for (std::string& name : names) name = default_line(name);
  lines.insert(lines.erase(list), names.begin(), names.end());
}

// A model may gain a parameter, whose default keeps its results. And `size` set no depth in 1.0.
void drop_gained_parameters(std::vector<std::string>& now, const std::vector<std::string>& earlier,
                            bool earlier_is_1_0) {
  const auto key_of = [](const std::string& line) { return line.substr(0, line.find(" = ")); };
  for (const std::string& line : std::vector(now)) {
    const std::string name = key_of(line);
    if (std::ranges::count(earlier, name, key_of) > 0) continue;
    if (std::erase(now, default_line(name)) > 0 || (earlier_is_1_0 && name == "depth")) {
      std::erase(now, line);
    }
  }
}

// Each file's path is replaced by its name and hash.
std::vector<std::string> comparable_lines(const std::string& identity, bool with_sidecars) {
  std::vector<std::string> lines = split_list(with_bare_bytes_disguised(identity), '\n');
  std::erase_if(
      lines, [](const std::string& line) { return line.empty() || line.starts_with(plugin_key); });
  spread_defaults(lines);
  const auto heading = std::find(lines.begin(), lines.end(), "[record.sha256]");
  if (heading == lines.end()) return lines;
  const std::vector<std::string> hashes(heading + 1, lines.end());
  lines.erase(heading, lines.end());

  std::vector<std::string> files;
  for (const std::string& entry : hashes) {
    const size_t equals = std::min(entry.rfind("\" = \""), entry.size() - 1);
    const std::string quoted = entry.substr(0, equals + 1);
    const std::filesystem::path file = entry.substr(0, equals);
    const auto names_it = [&](const std::string& line) {
      return line.find(quoted) != std::string::npos;
    };
    if (!with_sidecars && is_sidecar(file) && std::ranges::none_of(lines, names_it)) continue;
    const std::string& name = files.emplace_back(fmt::format(
        "{} (SHA-256 {:.16})", file.filename().string(), entry.substr(entry.rfind(' ') + 2)));
    for (std::string& line : lines) {
      for (size_t at = line.find(quoted); at != std::string::npos;
           at = line.find(quoted, at + name.size()))
        line.replace(at, quoted.size(), name);
    }
  }
  std::sort(files.begin(), files.end());
  lines.insert(lines.end(), files.begin(), files.end());
  return lines;
}

}  // namespace

std::string sweep_difference(const std::string& earlier, const std::string& now) {
  const bool with_sidecars = !plugin_sha256_in(earlier).empty();  // 1.0 did not record them
  const std::vector<std::string> old_lines = comparable_lines(earlier, with_sidecars);
  std::vector<std::string> new_lines = comparable_lines(now, with_sidecars);
  drop_gained_parameters(new_lines, old_lines, !with_sidecars);
  if (old_lines == new_lines) return "";
  const auto only_in = [](const auto& lines, const auto& others) {
    const auto found = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
      return std::find(others.begin(), others.end(), line) == others.end();
    });
    return found == lines.end() ? std::string() : "`" + found->substr(0, 200) + "`";
  };
  const std::string had = only_in(old_lines, new_lines);
  const std::string has = only_in(new_lines, old_lines);
  if (had.empty()) return has.empty() ? "its settings are in another order" : "it lacks " + has;
  return has.empty() ? "it has " + had : fmt::format("it has {} where this one has {}", had, has);
}

std::string plugin_sha256_in(const std::string& identity) {
  const size_t key = identity.rfind("\n" + std::string(plugin_key));
  if (key == std::string::npos) return "";
  const size_t start = key + 1 + plugin_key.size();
  return identity.substr(start, identity.find('"', start) - start);
}

}  // namespace tessera::host
