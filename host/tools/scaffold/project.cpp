#include "host/tools/scaffold/project.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/atomic_file.hpp"
#include "host/base/names.hpp"
#include "host/base/process.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"

namespace tessera::host {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_model_name = 64;
constexpr uint64_t largest_template_bytes = uint64_t{1} << 20;

bool is_letter_or_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool made_of(std::string_view text, std::string_view marks) {
  return std::all_of(text.begin(), text.end(), [marks](char c) {
    return is_letter_or_digit(c) || marks.find(c) != std::string_view::npos;
  });
}

void check_model_name(const std::string& name) {
  if (name.empty() || name.size() > longest_model_name || !is_letter_or_digit(name[0]) ||
      !made_of(name, "-_")) {
    throw bad_input(
        fmt::format("{} cannot name a model: use up to {} of a-z, A-Z, 0-9, '-' and "
                    "'_', and begin with a letter or a digit, as in my-model",
                    excerpt(name), longest_model_name));
  }
}

void check_target_name(const std::string& name) {
  for (const char* target : {"all", "all_build", "clean", "depend", "edit_cache", "help", "install",
                             "preinstall", "rebuild_cache", "zero_check"}) {
    if (lower_case(name) != target) continue;
    throw bad_input(fmt::format("CMake keeps the name '{0}' for itself; try my-{0}", name));
  }
}

// my-model gives MyModel.
std::string type_name(const std::string& name) {
  std::string type;
  bool new_word = true;
  for (const char c : lower_case(name)) {
    if (is_letter_or_digit(c))
      type += new_word && !is_digit(c) ? static_cast<char>(c - 'a' + 'A') : c;
    new_word = !is_letter_or_digit(c);
  }
  const bool usable = !is_digit(type[0]) && type != "Cell" && type != "Node";
  return usable ? type : "Model" + type;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string for_shell(const std::string& word) {
  return made_of(word, "-_./+") ? word : "'" + replaced(word, "'", "'\\''") + "'";
}

std::string for_cmake(std::string text) {
  for (const char* mark : {"\\", "\"", "$"}) text = replaced(text, mark, fmt::format("\\{}", mark));
  return text;
}

// The bare name, if that leads to this very program.
std::string tessera_for_shell() {
  const fs::path self = own_installation().program();
  std::error_code ignored;
  const bool on_path = equivalent(find_program("tessera").value_or(""), self, ignored);
  return on_path ? "tessera" : for_shell(self);
}

std::vector<std::string> commands_inside(const std::string& name) {
  const std::string tessera = tessera_for_shell();
  const std::string plugin = fmt::format("build/{}.so", name);
  return {"cmake -B build", "cmake --build build --parallel",
          fmt::format("{} check {}", tessera, plugin),
          fmt::format("install -D -t {} {}", for_shell(user_plugin_folder()), plugin),
          fmt::format("{} run {}", tessera, name)};
}

}  // namespace

Project::Project(const fs::path& folder, const std::string& kind)
    : folder_(folder.has_filename() ? folder : folder.parent_path()),
      name_(folder_.filename()),
      templates_(own_installation().prefix() / "share/tessera/templates"),
      kind_(lower_case(kind)) {
  if (is_model_file() && folder_.extension() == ".toml") name_ = folder_.stem();
  check_model_name(name_);
  if (!is_model_file()) check_target_name(name_);
  const std::vector<std::string> kinds = {"lattice", "volume", "equations", "network", "c"};
  if (std::count(kinds.begin(), kinds.end(), kind_) == 0) {
    throw bad_input(
        fmt::format("there is no template {}; {}", excerpt(kind), suggest(kind, kinds)));
  }
  std::error_code ignored;
  if (!is_directory(templates_ / kind_, ignored)) {
    throw failure(
        fmt::format("{} is missing; install Tessera again", (templates_ / kind_).string()));
  }
}

fs::path Project::source() const {
  if (is_model_file()) return folder_.parent_path() / (name_ + ".toml");
  return folder_ / (name_ + (kind_ == "c" ? ".c" : ".cpp"));
}

std::string Project::filled_in(const fs::path& template_file) const {
  std::string text = read_bytes(templates_ / template_file, largest_template_bytes);
  const std::pair<const char*, std::string> blanks[] = {
      {"@NAME@", name_},
      {"@TYPE@", type_name(name_)},
      {"@SOURCE@", source().filename()},
      {"@LANGUAGE@", kind_ == "c" ? "C" : "CXX"},
      {"@PREFIX@", for_cmake(own_installation().prefix())},
      {"@COMMANDS@", join(commands_inside(name_), "\n")}};
  for (const auto& [blank, value] : blanks) text = replaced(text, blank, value);
  return text;
}

void Project::write() const {
  const fs::path made = is_model_file() ? source() : folder_;
  std::error_code trouble;
  if (exists(symlink_status(made, trouble))) {
    throw bad_input(fmt::format("{} exists already; choose another name", made.string()));
  }
  const std::string model =
      filled_in(fs::path(kind_) / ("model" + source().extension().string() + ".in"));
  if (is_model_file()) return write_file(made, model);
  const std::pair<fs::path, std::string> files[] = {
      {source(), model},
      {folder_ / "CMakeLists.txt", filled_in("CMakeLists.txt.in")},
      {folder_ / "README.md",
       filled_in("README.md.in") + filled_in(fs::path(kind_) / "README.md.in")},
      {folder_ / ".gitignore", "/build/\n"}};
  if (!create_directories(folder_, trouble)) {
    throw bad_input(fmt::format("cannot make {}: {}", folder_.string(), trouble.message()));
  }
  try {
    for (const auto& [file, text] : files) write_file(file, text);
  } catch (...) {
    remove_all(folder_, trouble);
    throw;
  }
}

std::vector<std::string> Project::commands() const {
  if (is_model_file()) {
    const std::string file = for_shell(source());
    std::vector<std::string> all{tessera_for_shell() + " run " + file};
    if (exists(own_installation().window())) all.push_back(tessera_for_shell() + " gui " + file);
    return all;
  }
  std::vector<std::string> all = commands_inside(name_);
  all.insert(all.begin(), "cd " + for_shell(folder_));
  return all;
}

}  // namespace tessera::host
