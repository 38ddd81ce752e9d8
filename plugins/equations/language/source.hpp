// A model file's text, and messages that point into it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/error.hpp"

namespace tessera::equations {

/// A byte's offset in the file.
using Place = std::size_t;

class Source {
 public:
  Source(std::string_view text, std::string_view file) : text_(text), file_(file) {}

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view file() const { return file_; }
  [[nodiscard]] int line_of(Place place) const;
  [[nodiscard]] std::string_view line_at(Place place) const;

  template <class... Parts>
  [[noreturn]] void refuse(Place place, const Parts&... parts) const {
    throw mistake(place, tessera::text(parts...));
  }

 private:
  [[nodiscard]] Error mistake(Place place, std::string_view cause) const;

  std::string_view text_;
  std::string_view file_;
};

/// A TOML string's value, with the place of each of its bytes and of its end.
struct Snippet {
  std::string text;
  std::vector<Place> places = {0};
};

struct Letter {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< 0 if the text does not begin with UTF-8
};
Letter first_letter(std::string_view text);

/// In quotes, and cut if it is long.
std::string in_quotes(std::string_view name);

/// The candidate that `name` may be a slip for, or "".
std::string closest_name(std::string_view name, const std::vector<std::string>& candidates);

/// "did you mean 'x'?", or else "choose from x, y".
std::string advice(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace tessera::equations
