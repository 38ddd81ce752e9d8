#include "ui/platform/font_files.hpp"

#include <fontconfig/fontconfig.h>

#include <memory>

namespace tessera::ui {
namespace {

using FontPattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;

std::string property_of(const FontPattern& font, const char* name) {
  FcChar8* text = nullptr;
  if (!font || FcPatternGetString(font.get(), name, 0, &text) != FcResultMatch) return {};
  return reinterpret_cast<const char*>(text);
}

FontPattern best_match(FcConfig* config, const char* description) {
  const FontPattern wish(FcNameParse(reinterpret_cast<const FcChar8*>(description)),
                         FcPatternDestroy);
  FcConfigSubstitute(config, wish.get(), FcMatchPattern);
  FcDefaultSubstitute(wish.get());
  FcResult result = FcResultNoMatch;
  return {FcFontMatch(config, wish.get(), &result), FcPatternDestroy};
}

}  // namespace

FontFiles find_font_files() {
  const std::unique_ptr<FcConfig, decltype(&FcConfigDestroy)> config(FcInitLoadConfigAndFonts(),
                                                                     FcConfigDestroy);
  if (!config) return {};
  const auto file_of = [&](const char* description) {
    return property_of(best_match(config.get(), description), FC_FILE);
  };
  const FontPattern icons = best_match(config.get(), "FontAwesome");
  return {file_of("Inter,DejaVu Sans,sans-serif:regular:scalable=true:variable=false"),
          file_of("Inter,DejaVu Sans,sans-serif:semibold:scalable=true:variable=false"),
          file_of("DejaVu Sans Mono,monospace:regular:scalable=true:variable=false"),
          property_of(icons, FC_FAMILY) == "FontAwesome" ? property_of(icons, FC_FILE) : ""};
}

}  // namespace tessera::ui
