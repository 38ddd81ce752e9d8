#include "tests/fuzz/driver.hpp"

#include <sys/mman.h>

#include "host/base/error.hpp"
#include "host/base/memory.hpp"

namespace tessera::host {

// These stand in for memory.cpp. On so small a machine, an allocation that was not checked first
// exceeds the fuzzer's limit.
uint64_t free_memory(const std::filesystem::path& /*root*/) { return 16 << 20; }

void require_memory(uint64_t bytes, std::string_view what) {
  if (bytes > free_memory()) throw bad_input(std::string(what));
}

MemoryFile::MemoryFile(std::string_view bytes) : handle_(memfd_create("input", 0)) {
  expect(write(handle_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

std::filesystem::path MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(handle_.get());
}

}  // namespace tessera::host

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tessera::host;
  static const char* const target = std::getenv("TESSERA_FUZZ_TARGET");
  expect(target != nullptr);
  try {
    fuzz(target, {reinterpret_cast<const char*>(data), size});
  } catch (const Error& error) {
    expect(error.kind() == Error::Kind::bad_input);
  }
  return 0;
}
