#pragma once

#include "host/base/process.hpp"

// For a child process that runs a plugin's code and answers on its standard output.

namespace tessera::host {

/// In the child: takes standard output for the answer, so that what the plugin prints goes to
/// standard error. The child will leave no core file, and dies with its parent.
[[nodiscard]] FileHandle open_answer_channel();

/// In the parent: "; it said '...'" with the child's last line of errors, or nothing.
[[nodiscard]] std::string last_words(const ProcessResult& result);

}  // namespace tessera::host
