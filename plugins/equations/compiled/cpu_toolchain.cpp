// A rule's row kernels, from the system's C++ compiler.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdlib>
#include <cstring>

#include "compiled/cached_tuning.hpp"
#include "compiled/cpu_module.hpp"
#include "compiled/generator.hpp"
#include "compiled/kit.hpp"
#include "compiled/process.hpp"
#include "model/rule_layout.hpp"

namespace tessera::equations {
namespace {

constexpr const char* kExportedName = "tessera_fill_rows";

std::filesystem::path find_compiler() {
  if (const char* const named = std::getenv("TESSERA_CXX"); named != nullptr && *named != '\0') {
    std::filesystem::path file = find_program(named);
    if (file.empty()) throw failed("TESSERA_CXX is '", named, "', which is no program");
    return file;
  }
  for (const char* name : {"g++", "clang++", "c++"}) {
    if (std::filesystem::path file = find_program(name); !file.empty()) return file;
  }
  throw failed("there is no C++ compiler on the PATH; install g++, or name one in TESSERA_CXX");
}

/// Tells its versions apart without running it.
std::string identity_of(const std::filesystem::path& program) {
  struct stat status {};
  stat(program.c_str(), &status);
  return text(program.string(), " ", status.st_size, " ", status.st_mtime);
}

std::string entry_point(cpu::Isa isa) {
  return text(
      "extern \"C\" __attribute__((visibility(\"default\"))) int ", kExportedName,
      "(tessera::lattice::RowKernels& rows, const tessera::equations::Convolvers& given) {\n"
      "  return tessera::lattice::fill_rows<tessera::generated::Rule, tessera::cpu::Isa(",
      static_cast<int>(isa), ")>(rows, given);\n}\n");
}

/// Loaded from memory, so it is just the bytes that were checked, and no folder need allow running.
class SharedObject {
 public:
  explicit SharedObject(const std::string& bytes)
      : file_(memfd_create("tessera-kernels", MFD_CLOEXEC)) {
    if (!file_.write_all(bytes))
      throw failed("there is no memory file for the kernels: ", std::strerror(errno));
    // The loader would take a name that it knows for the library that once had it. This spelling
    // is apart from those under which the host loads plugins.
    std::string name = text("/./proc/self/fd/", file_.get());
    while (void* const known = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD)) {
      dlclose(known);
      name.insert(0, "/.");
    }
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw failed("what the compiler made cannot be loaded: ", dlerror());
  }
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;
  ~SharedObject() { dlclose(handle_); }

  [[nodiscard]] void* find(const char* name) const { return dlsym(handle_, name); }

 private:
  Descriptor file_;
  void* handle_ = nullptr;
};

class CpuToolchain final : public Toolchain {
 public:
  CpuToolchain(const Program& program, cpu::Isa isa)
      : source_(rule_source(program) + entry_point(isa)) {
    const std::filesystem::path compiler = find_compiler();
    const bool is_clang =
        text(compiler.filename().string(), canonical(compiler).filename().string()).find("clang") !=
        std::string::npos;
    command_ = {compiler,  "-std=c++20",          "-O3",      "-w", "-pipe",  "-fPIC",
                "-shared", "-fvisibility=hidden", "rule.cpp", "-o", "rule.so"};
    for (std::string& flag : cpu_kernel_flags(!is_clang)) command_.push_back(std::move(flag));
    rows_.stages.resize(program.stages.size());
    kernels_.depth = [](lattice::Queue& /*queue*/, const lattice::Job& job) {
      return min(job.pass.steps, of(job).depth_);
    };
    kernels_.advance = [](lattice::Queue& queue, const lattice::Job& job) {
      step_tiles(static_cast<const lattice::CpuQueue&>(queue), of(job).rows_, job);
    };
  }

  [[nodiscard]] std::vector<std::string> recipes() const override {
    return {recipe_of(identity_of(command_[0]), command_, cpu_kit(), source_)};
  }

  [[nodiscard]] std::string compile(std::size_t /*part*/, const KernelCache& cache,
                                    const std::stop_token& stop) const override {
    const WorkFolder folder = cache.make_work_folder();
    folder.write("rule.cpp", text(cpu_kit(), source_));
    run_compiler(command_, folder, stop);
    return folder.read("rule.so");
  }

  const lattice::Kernels& load(std::size_t /*part*/, const std::string& bytes) override {
    auto* const fill_rows =
        reinterpret_cast<FillRows*>(library_.emplace(bytes).find(kExportedName));
    if (fill_rows == nullptr) throw failed("what the compiler made holds no kernels");
    depth_ = fill_rows(rows_, {lattice::convolve_row<float>, lattice::convolve_row<double>});
    return kernels_;
  }

 private:
  static const CpuToolchain& of(const lattice::Job& job) {
    RuleHead head;
    std::memcpy(&head, job.rule, sizeof head);
    return static_cast<const CpuToolchain&>(static_cast<CachedTuning*>(head.tuning)->toolchain());
  }

  std::string source_;
  std::vector<std::string> command_;
  std::optional<SharedObject> library_;
  lattice::RowKernels rows_;
  int depth_ = 0;
  lattice::Kernels kernels_;
};

}  // namespace

std::unique_ptr<Tuning> tune_for_cpu(const std::shared_ptr<const Program>& program, cpu::Isa isa) {
  return std::make_unique<CachedTuning>(
      [&] { return std::make_unique<CpuToolchain>(*program, isa); },
      KernelCache(KernelCache::usual_folder()));
}

}  // namespace tessera::equations
