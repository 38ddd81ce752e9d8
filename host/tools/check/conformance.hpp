#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "host/base/process.hpp"
#include "host/catalog/spec/run_spec.hpp"

// The conformance test of plugins. Each check of each model runs in a process of its own.

namespace tessera::host {

struct Verdict {
  enum class Kind { passed, skipped, failed };

  Kind kind = Kind::passed;
  std::string remark;  ///< what went wrong, why it was skipped, or what is worth knowing
};

class Subject;

struct Check {
  std::string name;
  std::string claim;
  std::string advice;               ///< what to mend if it fails
  Verdict (*run)(const Subject&);   ///< throws where the claim does not hold
  bool needed_by_the_rest = false;  ///< those after it mean nothing if it fails
};

/// In the order in which they run.
[[nodiscard]] const std::vector<Check>& all_checks();

/// An unknown name is bad input.
[[nodiscard]] const Check& find_check(const std::string& name);

/// Runs a command that ends in answer_check. A crash or a hang is a failure.
[[nodiscard]] Verdict await_check(const Command& child, Seconds time_limit);

/// The child's side: runs the check on the spec's model, writes the verdict, and exits.
[[noreturn]] void answer_check(const std::filesystem::path& plugin, const RunSpec& spec,
                               const Check& check);

}  // namespace tessera::host
