#pragma once

#include <string>
#include <vector>

#include "host/base/log.hpp"

namespace tessera::host {

/// What a reader has to tell the user about a file.
struct Remarks {
  std::vector<std::string> notes;     ///< what it skipped, dropped or assumed
  std::vector<std::string> warnings;  ///< what it may well have got wrong

  void add(const Remarks& others) {
    notes.insert(notes.end(), others.notes.begin(), others.notes.end());
    warnings.insert(warnings.end(), others.warnings.begin(), others.warnings.end());
  }

  /// Calls tell(level, sentence) for each, with the file's name in front.
  void tell_of(const std::string& file, const LogSink& tell = log) const {
    const std::string prefix = file + ": ";
    for (const std::string& sentence : notes) tell(LogLevel::note, prefix + sentence);
    for (const std::string& sentence : warnings) tell(LogLevel::warning, prefix + sentence);
  }
};

}  // namespace tessera::host
