// Lets a model say which parameters have no effect under some settings, and whether a run ends.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tessera/ext/usage.h"
#include "tessera/model/setup.hpp"

namespace tessera {

/// The settings of a run that need not have been made, and the model's answer. See ext/usage.h.
class Usage {
 public:
  Usage(const Description& description, tessera_usage& query);

  [[nodiscard]] const Values& values() const { return values_; }
  /// Whether a file parameter names a file.
  [[nodiscard]] bool has_file(std::string_view parameter) const;
  /// Whether the field starts from a file.
  [[nodiscard]] bool has_input(std::string_view field) const;

  /// `reason` follows "because".
  void unused(std::initializer_list<std::string_view> parameters, const std::string& reason);
  /// True: the run finishes by itself, so a default step count may cut it short. False: it cannot.
  void ends(bool by_itself);

 private:
  const Description& description_;
  tessera_usage& query_;
  Values values_;
};

/// Adds a rule to the model that is being described on this thread. A model may have several.
void describe_usage(std::function<void(Usage&)> rule);

}  // namespace tessera
