#pragma once

#include "host/cli/arguments.hpp"

// Each is in NAME_command.cpp, and listed in main.cpp.

namespace tessera::host {

Subcommand list_command();

Subcommand describe_command();

Subcommand run_command();

Subcommand gui_command();

Subcommand sweep_command();

Subcommand resume_command();

Subcommand new_command();

Subcommand import_command();

Subcommand check_command();

Subcommand check_child_command();

Subcommand bench_command();

}  // namespace tessera::host
