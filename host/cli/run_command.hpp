#pragma once

#include "host/cli/arguments.hpp"
#include "host/results/checkpoint/checkpoint.hpp"
#include "host/results/output_folder.hpp"

// What `run` shares with `resume`.

namespace tessera::host {

struct RunRequest {
  RunSpec spec;
  OutputFolder* folder = nullptr;
  std::optional<uint64_t> checkpoint_interval;
  const Checkpoint* checkpoint = nullptr;  ///< to go on from
};

/// --checkpoint-every, --memory-limit, --json and the machine's options.
[[nodiscard]] Options long_run_options();

/// Runs it where the arguments say, prints the outcome and gives the exit status.
int carry_out_run(const Arguments& arguments, const RunRequest& request);

}  // namespace tessera::host
