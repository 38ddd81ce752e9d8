#include "host/tools/check/conformance.hpp"

#include <fmt/format.h>

#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"
#include "host/tools/check/checks.hpp"

namespace tessera::host {

const std::vector<Check>& all_checks() {
  static const std::vector<Check> checks = {
      {"descriptors", "the descriptors make sense",
       "Mend the model's description, or the defaults and presets that it names.",
       check_descriptors, true},
      {"ranges", "parameters work at the ends of their ranges",
       "Narrow the range, or refuse such values with a message. Ask for free memory before "
       "allocating, and poll the host's `cancelled` in long calls.",
       check_ranges},
      {"seeds", "the same seed repeats, and another differs",
       "Make each draw a function of seed, replica, step and place alone: no rand(), clock, "
       "address or uninitialised memory.",
       check_seeds, true},
      {"steps", "n steps equal n single steps",
       "Keep all that a step needs in the instance, and count steps from the start of the run, "
       "not of the call.",
       check_steps},
      {"looking", "rendering and reducing change nothing",
       "render and reduce must leave the state and the random numbers alone, and write exactly "
       "what they are asked for.",
       check_looking},
      {"state", "save and load round-trip",
       "Save all that later steps and observables depend on, the step count included, and test "
       "the status of each read.",
       check_state},
      {"threads", "thread counts agree",
       "Let no result depend on how the work is split: sum in integers, draw by place, and write "
       "no cell that another task reads.",
       check_threads},
      {"paths", "the fast paths equal the plain one",
       "Use one order of operations on every path and instruction set, and build with "
       "tessera_add_plugin, which turns off fused and fast maths.",
       check_paths},
      {"gpu", "the CPU equals the GPU",
       "Use the functions of tessera/math.hpp, not those of <cmath>; write fma where it is "
       "meant; sum in integers; and put no two draws in one expression.",
       check_gpu},
      {"bands", "bands equal the whole",
       "Draw and hash by a cell's row in the whole grid, and read no further than the declared "
       "reach (a rule's `radius`).",
       check_bands},
      {"volume", "a volume's slices and patches lie where they should",
       "Count x fastest, then y, then z, in pixels and in patches, each from its own first cell. "
       "A band's rows are z-planes.",
       check_volume},
      {"instances", "two instances do not interfere",
       "Move what is kept in global or static variables into the instance.", check_instances},
  };
  return checks;
}

const Check& find_check(const std::string& name) {
  const std::vector<Check>& checks = all_checks();
  if (const auto index = index_of(checks, name)) return checks[*index];
  throw bad_input(
      fmt::format("there is no check {}; {}", excerpt(name), suggest(name, names_of(checks))));
}

}  // namespace tessera::host
