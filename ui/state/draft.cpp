#include "ui/state/draft.hpp"

#include <fstream>
#include <utility>

#include "host/base/atomic_file.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/formats/text/text_file.hpp"
#include "ui/state/paths.hpp"

namespace tessera::ui {
namespace {

uint64_t next_edition() {
  static uint64_t editions = 0;
  return ++editions;
}

}  // namespace

std::filesystem::path drafts_folder() {
  return host::user_plugin_folder().parent_path() / "drafts";
}

Draft::Draft(host::ModelText source, Home home)
    : source_(std::move(source)), home_(home), saved_(source_.text), edition_(next_edition()) {
  std::error_code ignored;
  const std::filesystem::path file = source_.file;
  if (home == Home::none || !equivalent(file.parent_path(), drafts_folder(), ignored)) return;
  home_ = Home::none;
  saved_.clear();
  copy_ = file;
}

void Draft::type(std::string text) {
  source_.text = std::move(text);
  keep_copy();
}

void Draft::replace(std::string text) {
  edition_ = next_edition();
  type(std::move(text));
}

// An AtomicFile would wait for the disk at every key.
void Draft::keep_copy() {
  std::error_code trouble;
  if (!is_modified()) {
    remove(std::exchange(copy_, {}), trouble);
    return;
  }
  if (copy_.empty()) {
    create_directories(drafts_folder(), trouble);
    copy_ = unused_path(drafts_folder() / std::filesystem::path(source_.file).filename());
  }
  const std::filesystem::path unfinished = host::temporary_path_for(copy_);
  const bool is_written = (std::ofstream(unfinished) << source_.text << std::flush).good();
  if (is_written) rename(unfinished, copy_, trouble);
  if (is_written && !trouble) return;
  if (!exists(copy_, trouble)) copy_.clear();
  if (std::exchange(has_complained_, true)) return;
  throw host::failure("No copy of your edits can be kept in " + drafts_folder().string() +
                      ", so save them before you leave this model.");
}

void Draft::save_as(const std::filesystem::path& file) {
  host::write_file(file, source_.text);
  std::error_code ignored;
  if (equivalent(file, copy_, ignored)) copy_.clear();
  source_.file = file;
  home_ = Home::own_file;
  saved_ = source_.text;
  keep_copy();
}

bool Draft::follow_file() {
  if (home_ == Home::none) return false;
  std::string text;
  try {
    text = host::read_text(source_.file);
  } catch (const host::Error&) {
    return false;  // an editor may be replacing it just now
  }
  // Reading gives the last line an end.
  if (text.empty() || text == saved_ || text == saved_ + '\n') return false;
  const bool was_modified = is_modified();
  saved_ = text;
  was_modified ? keep_copy() : replace(std::move(text));
  return true;
}

}  // namespace tessera::ui
