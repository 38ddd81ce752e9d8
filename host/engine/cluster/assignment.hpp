#pragma once

#include "host/catalog/loading/loader.hpp"
#include "host/engine/cluster/cluster.hpp"
#include "host/engine/simulation/setup.hpp"

// How the leader tells the other ranks what to simulate. They read plugins and inputs from the same
// paths as it does.

namespace tessera::host {

struct Assignment {
  LoadedModel model;
  Setup setup;
};

void add_values(Message& message, const Values& values);
[[nodiscard]] Values read_values(MessageReader& message);

/// `setup` is as the user gave it, before place_on_rank.
void add_assignment(Message& message, const LoadedModel& model, const Setup& setup);
[[nodiscard]] Assignment read_assignment(MessageReader& message);

/// Gives the ranks of one machine a GPU each, counting from the setup's, and a share of its cores.
[[nodiscard]] Setup place_on_rank(Setup setup, const RankPlace& place);

/// What this rank can still take of the back end's memory, leaving the others theirs.
[[nodiscard]] uint64_t memory_share(const Setup& setup, const RankPlace& place);

}  // namespace tessera::host
