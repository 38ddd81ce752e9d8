#include "compiled/kit.hpp"

#include "tessera/error.hpp"

// The compiler has no #embed yet, but the assembler has.
#define TESSERA_EMBED(name, file)                                                            \
  asm(".pushsection .rodata\n.local " #name "\n" #name ":\n.incbin \"" TESSERA_KITS "/" file \
      "\"\n.byte 0\n.popsection");                                                           \
  extern "C" [[gnu::visibility("hidden")]] const char name[] /* NOLINT(*-macro-parentheses) */

TESSERA_EMBED(tessera_cpu_kit, "cpu.kit");
TESSERA_EMBED(tessera_cuda_kit, "cuda.kit");

namespace tessera::equations {

std::string_view cpu_kit() { return tessera_cpu_kit; }
std::string_view cuda_kit() { return tessera_cuda_kit; }

std::vector<std::string> cpu_kernel_flags(bool for_gcc) {
  std::vector<std::string> flags{TESSERA_EXACT_FLAGS};
  if (for_gcc) flags.insert(flags.end(), {TESSERA_GCC_FLAGS});
  return flags;
}

std::vector<std::string> cuda_kernel_flags() { return {TESSERA_EXACT_CUDA_FLAGS}; }

std::string recipe_of(const std::string& compiler, const std::vector<std::string>& arguments,
                      std::string_view kit, const std::string& source) {
  std::string recipe = text("SDK ", std::hash<std::string_view>()(kit), "\n", compiler, "\n");
  for (const std::string& argument : arguments) recipe += argument + "\n";
  return recipe + source;
}

}  // namespace tessera::equations
