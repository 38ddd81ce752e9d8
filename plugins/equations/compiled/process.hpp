// Running a compiler.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "compiled/files.hpp"

namespace tessera::equations {

/// A path as it is, or a name in the absolute folders of PATH. Empty unless it can be run.
std::filesystem::path find_program(const std::string& name);

/// Runs it in the folder, without a shell. Throws with its first error if it fails, is stopped or
/// takes minutes. Nothing that it started outlives the call.
void run_compiler(const std::vector<std::string>& command, const WorkFolder& folder,
                  const std::stop_token& stop);

/// The line of a compiler's output that says most.
std::string first_error(std::string_view log);

}  // namespace tessera::equations
