// How the text in the editor becomes the model that runs.
#include <fmt/format.h>

#include "host/formats/text/text_file.hpp"
#include "host/front/location.hpp"
#include "ui/state/workbench.hpp"

namespace tessera::ui {
namespace {

// The name then follows the file's.
std::string without_name(std::string text) {
  const size_t line = find_key(text, "name");
  const bool is_the_models = line != std::string::npos && text.compare(line, 4, "name") == 0;
  return is_the_models ? text.erase(line, text.find('\n', line) + 1 - line) : text;
}

SessionStart unfiled_start(const std::string& name, std::string text) {
  return {.spec = {.model = name, .source = {name + ".toml", without_name(std::move(text))}},
          .pace = {true}};
}

}  // namespace

void Workbench::write_new() {
  try {
    start(unfiled_start("untitled",
                        host::read_text(host::own_installation().prefix() /
                                        "share/tessera/templates/equations/model.toml.in")));
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
}

void Workbench::duplicate(const host::ModelDescriptor& model) {
  start(unfiled_start("my-" + model.name, model.source.text));
}

void Workbench::take_draft_of(const host::ModelText& source, bool is_recorded) {
  if (source.empty()) return take_draft(std::nullopt);
  if (draft_ && draft_->source() == source) return take_draft(std::exchange(draft_, std::nullopt));
  const bool is_in_gallery =
      !catalog_.folders.empty() &&
      std::filesystem::path(source.file).parent_path() == catalog_.folders.back() &&
      catalog_.folders.back().filename() == "models";
  using Home = Draft::Home;
  take_draft(Draft(source, is_recorded     ? Home::none
                           : is_in_gallery ? Home::gallery
                                           : Home::own_file));
  if (draft_->home() == Home::own_file) library_.add_file(source.file);
}

void Workbench::take_draft(std::optional<Draft> draft) {
  if (draft_ && !draft_->copy().empty()) {
    notices_.tell(fmt::format("Your unsaved text is kept as {}, and listed in the gallery.",
                              draft_->copy().string()));
  }
  draft_ = std::move(draft);
  ++drafts_taken_;
  checked_ = draft_ ? draft_->source() : host::ModelText{};
}

void Workbench::edit(const std::function<void(Draft&)>& change) {
  comes_from_disk_ = false;
  try {
    change(*draft_);
  } catch (const host::Error& error) {
    notices_.warn(error.what());
  }
  check_draft();
}

void Workbench::save_draft(const std::filesystem::path& file) {
  if (!draft_) return;
  edit([&](Draft& draft) {
    draft.save_as(file);
    library_.add_file(file);
    notices_.tell(fmt::format("Saved {}.", file.string()));
  });
}

void Workbench::follow_draft() {
  if (session_ && catalog_.language && catalog_.language->stamp != session_->entry().stamp)
    checked_ = {};
  edit([this](Draft& draft) {
    comes_from_disk_ = draft.follow_file();
    if (!comes_from_disk_ || !draft.is_modified()) return;
    notices_.warn(draft.source().file +
                  " has changed on the disk. Save keeps your edits, and Revert takes that text.");
  });
}

// One text at a time; what is typed meanwhile comes next.
void Workbench::check_draft() {
  if (!draft_ || is_checking_ || draft_->source() == checked_ || !catalog_.language) return;
  checked_ = draft_->source();
  is_checking_ = true;
  chores_.start([this, source = checked_, language = *catalog_.language, taken = drafts_taken_] {
    host::PluginFile file{.failure = "a model file needs a [model] table with equations"};
    try {
      if (!source.empty())
        file = host::probe_texts({source}, language, host::own_installation()).front();
    } catch (const host::Error& error) {
      file.failure = error.what();
    }
    return [=, this] {
      is_checking_ = false;
      if (taken == drafts_taken_) take_verdict(file, language);
      check_draft();
    };
  });
}

void Workbench::take_verdict(const host::PluginFile& file, const host::PluginFile& language) {
  draft_->mistake = file.models.empty() ? std::optional(read_mistake(file.failure)) : std::nullopt;
  if (draft_->mistake) return;
  const host::CatalogEntry entry{file.models.front(), language.path, language.stamp};
  if (session_) return session_->reload(entry, comes_from_disk_);
  start_entry(entry, {.pace = {true}});
}

}  // namespace tessera::ui
