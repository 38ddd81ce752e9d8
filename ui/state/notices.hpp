#pragma once

#include <deque>
#include <string>

#include "host/worker/protocol/pacing.hpp"

namespace tessera::ui {

struct Notice {
  enum class Kind { news, warning };
  Kind kind = Kind::news;
  std::string text;
  host::Instant ends;
};

/// Messages that show for a while over the picture.
class Notices {
 public:
  void tell(const std::string& text) { add(Notice::Kind::news, text); }
  void warn(const std::string& text) { add(Notice::Kind::warning, text); }
  void dismiss(size_t index) { shown_.erase(shown_.begin() + index); }
  /// True if any went.
  bool expire(host::Instant time);

  [[nodiscard]] const std::deque<Notice>& shown() const { return shown_; }
  /// The latest, even if it no longer shows.
  [[nodiscard]] const std::string& last() const { return last_; }

 private:
  void add(Notice::Kind kind, const std::string& text);

  std::deque<Notice> shown_;
  std::string last_;
};

}  // namespace tessera::ui
