#pragma once

#include <imgui.h>

#include "host/formats/pictures/picture.hpp"

namespace tessera::ui {

class Texture {
 public:
  Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  void upload(const host::Picture& picture);
  /// Enlarged pixels are blended, or else shown as squares.
  void set_smooth(bool smooth) const;
  [[nodiscard]] ImTextureID id() const;

 private:
  unsigned name_ = 0;
};

}  // namespace tessera::ui
