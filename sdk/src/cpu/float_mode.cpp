#include "tessera/cpu/float_mode.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tessera::cpu {
namespace {

#if defined(__x86_64__)
// Flush to zero, denormals are zero, all exceptions masked, round to nearest.
constexpr std::uint64_t kKernelMode = 0x9FC0;
constexpr std::uint64_t kFlushing = 0x8040;
std::uint64_t read_mode() { return _mm_getcsr(); }
void write_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t kKernelMode = 1U << 24;  // FZ
constexpr std::uint64_t kFlushing = kKernelMode;
std::uint64_t read_mode() { return __builtin_aarch64_get_fpcr(); }
void write_mode(std::uint64_t mode) { __builtin_aarch64_set_fpcr(static_cast<unsigned>(mode)); }
#else
#error "Tessera does not know how to flush denormals on this processor"
#endif

}  // namespace

FloatMode::FloatMode(bool keeps_denormals) : saved_(read_mode()) {
  write_mode(keeps_denormals ? kKernelMode & ~kFlushing : kKernelMode);
}

FloatMode::~FloatMode() { write_mode(saved_); }

}  // namespace tessera::cpu
