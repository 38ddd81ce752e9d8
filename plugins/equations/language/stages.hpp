// Cuts a time step into the engine's stages.
#pragma once

#include "emitter.hpp"

namespace tessera::equations {

/// What every part of the lowering works on.
struct Workshop {
  const Source& source;
  const ModelFile& file;
  const Names& names;
  Graph& graph;
  Translator& translator;
  Emitter& emitter;
};

/// The first stage's radius is only what the step needs.
std::vector<Stage> stages_of_step(const Workshop& shop);

}  // namespace tessera::equations
