#pragma once

#include <imgui.h>

#include <imgui_impl_opengl3.h>

#include <cstdint>

#if __has_include(<imgui_freetype.h>)
#include <imgui_freetype.h>
#endif

// Everything that differs between Dear ImGui 1.86, which Debian 12 ships, and 1.90 or later.

namespace tessera::ui::compat {

inline ImTextureID texture_id(unsigned name) {
  return (ImTextureID) static_cast<uintptr_t>(name);  // NOLINT: a pointer or a number, by version
}

/// A child window that keeps its padding without having a border.
inline bool begin_padded_child(const char* id, ImVec2 size, ImGuiWindowFlags flags = 0) {
#if IMGUI_VERSION_NUM >= 19000
  return ImGui::BeginChild(id, size, ImGuiChildFlags_AlwaysUseWindowPadding, flags);
#else
  return ImGui::BeginChild(id, size, false, flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
#endif
}

inline bool is_escape_pressed() {
#if IMGUI_VERSION_NUM >= 18700
  return ImGui::IsKeyPressed(ImGuiKey_Escape);
#else
  return ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape));
#endif
}

/// The pointer as the window's own queue has replayed it.
struct Pointer {
  ImVec2 place{-FLT_MAX, -FLT_MAX};
  bool down[ImGuiMouseButton_COUNT] = {};
};

/// Call it after the back end's NewFrame. Before 1.87 that polls the mouse, and so loses the place
/// of a click that came between two frames.
inline void set_pointer(const Pointer& pointer) {
  ImGuiIO& io = ImGui::GetIO();
#if IMGUI_VERSION_NUM >= 18700
  io.ConfigInputTrickleEventQueue = false;
  io.AddMousePosEvent(pointer.place.x, pointer.place.y);
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button) {
    io.AddMouseButtonEvent(button, pointer.down[button]);
  }
#else
  io.MousePos = pointer.place;
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button) {
    io.MouseDown[button] = pointer.down[button];
  }
#endif
}

/// Draws the fonts with FreeType, and makes all digits equally wide so that counters stand still.
/// From 1.92 on there is no atlas to build.
inline void build_fonts([[maybe_unused]] ImFontAtlas& atlas) {
#if IMGUI_VERSION_NUM < 19200
#if __has_include(<imgui_freetype.h>)
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
  atlas.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
#endif
  atlas.Build();
  for (ImFont* font : atlas.Fonts) {
    const float width = font->FindGlyph('0')->AdvanceX;
    for (ImFontGlyph& glyph : font->Glyphs) {
      if (glyph.Codepoint < '0' || glyph.Codepoint > '9') continue;
      const auto shift = static_cast<float>(static_cast<int>((width - glyph.AdvanceX) / 2));
      glyph.X0 += shift;
      glyph.X1 += shift;
      glyph.AdvanceX = font->IndexAdvanceX[static_cast<int>(glyph.Codepoint)] = width;
    }
  }
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

/// Sets the lines of a built font further apart, for which a text field has no other way.
inline void add_leading([[maybe_unused]] ImFont& font, [[maybe_unused]] float above) {
#if IMGUI_VERSION_NUM < 19200
  font.FontSize += 2 * above;
  for (ImFontGlyph& glyph : font.Glyphs) {
    glyph.Y0 += above;
    glyph.Y1 += above;
  }
#endif
}

inline void push_font(ImFont* font) {
#if IMGUI_VERSION_NUM >= 19200
  ImGui::PushFont(font, font->LegacySize);
#else
  ImGui::PushFont(font);
#endif
}

}  // namespace tessera::ui::compat
