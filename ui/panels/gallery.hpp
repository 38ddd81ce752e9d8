#pragma once

#include <map>

#include "ui/panels/desk.hpp"
#include "ui/platform/texture.hpp"

namespace tessera::ui {

/// The models with their pictures, to search and choose from. It shows while the desk asks for it.
class Gallery {
 public:
  void draw(Desk& desk);

 private:
  /// True if Enter was pressed in the search.
  bool draw_head(Desk& desk, bool is_opening);
  void draw_cards(Desk& desk, const char* title,
                  const std::vector<const host::CatalogEntry*>& entries);
  void draw_card(Desk& desk, const host::CatalogEntry& entry, float width);
  void draw_drafts(Desk& desk);
  /// Null if the model has none.
  const Texture* picture_of(const host::CatalogEntry& entry);

  std::string search_;
  std::vector<std::filesystem::path> drafts_;
  std::map<std::string, std::unique_ptr<Texture>> pictures_;  ///< by the model's origin and name
};

}  // namespace tessera::ui
