// The functions that the machine calls on a strip.
#pragma once

#include "interpreter/code.hpp"

namespace tessera::equations {

/// For arithmetic, `position` along x, `input`, and the draws, whose operands are random words.
/// Null for any other.
Call::Function function_of(Op op, bool is_double);

// The call's index is the first word of the integers' plane.
Call::Function load_integers(bool is_double);
Call::Function store_integers(bool is_double);

/// The four words of block `index` of the cells at the call's offset.
void draw_words(const Call& call, const Strip& strip);

}  // namespace tessera::equations
