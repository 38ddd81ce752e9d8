// A newcomer gets Tessera, runs a model, makes one, builds it, drops it in and sees it in the
// window.
#include <gmock/gmock.h>

#include <thread>

#include "host/base/timing.hpp"
#include "tests/sdk/authoring/newcomer.hpp"
#include "tests/ui/screen.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SlowJourney : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(TESSERA_SOURCES)) GTEST_SKIP() << "the sources are not here";
    // With no GPU to ask, a project would be compiled for three.
    if (!has_gpu()) newcomer_.set("CUDAARCHS=90-real");
  }

  [[nodiscard]] fs::path in_home(const fs::path& name) const { return newcomer_.home() / name; }

  /// CMake looks beyond PATH, so it is told that its search has failed.
  void hide_nvcc() {
    const fs::path file =
        newcomer_.home().write("no-nvcc.cmake", "set(TESSERA_NVCC OFF CACHE FILEPATH \"\")\n");
    newcomer_.set("CMAKE_TOOLCHAIN_FILE=" + file.string());
    newcomer_.set("CUDACXX");
  }

  [[nodiscard]] fs::path package(const std::string& generator) const {
    newcomer_.run({"cpack", "--config", build_folder() / "CPackConfig.cmake", "-G", generator, "-B",
                   in_home("packages")});
    for (const auto& entry : fs::directory_iterator(in_home("packages"))) {
      if (entry.is_regular_file()) return entry;
    }
    throw host::failure("cpack made nothing");
  }

  [[nodiscard]] fs::path build_clone() {
    const fs::path clone = in_home("tessera");
    newcomer_.run({"git", "clone", "--quiet", std::string("file://") + TESSERA_SOURCES, clone});
    // Paths within the clone then look to ccache like those within this checkout.
    newcomer_.set("CCACHE_BASEDIR=" + clone.string());
    newcomer_.set("CCACHE_NOHASHDIR=1");
    newcomer_.run({"cmake", "-S", clone, "--preset", "default", "-DTESSERA_TESTS=OFF",
                   "-DTESSERA_CUDA=OFF", std::string("-DTESSERA_WERROR=") + TESSERA_WERROR});
    newcomer_.run({"cmake", "--build", clone / "build", "--target", "tessera-gui", "fire"});
    return clone / "build";
  }

  void see_in_window(const fs::path& tessera, const std::string& model) const {
    const VirtualScreen screen;
    const fs::path report = newcomer_.home().write(model + ".report", "");
    host::Command command = newcomer_.command(
        {tessera, "gui", model, "--backend", "cpu", "--steps", "20", "--speed", "unlimited"});
    command.environment.insert(command.environment.end(),
                               {screen.variable(), "WAYLAND_DISPLAY", "LIBGL_ALWAYS_SOFTWARE=1",
                                "TESSERA_GUI_REPORT=" + report.string()});
    const host::ChildProcess window(command);
    const auto shows = [&](const std::string& line) {
      return ("\n" + file_contents(report)).find("\n" + line + "\n") != std::string::npos;
    };
    for (const host::Stopwatch watch; !shows("model\t" + model) || !shows("step\t20");) {
      ASSERT_LT(watch.seconds(), 120) << window.errors() << file_contents(report);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  /// Gives what the commands printed.
  std::string travel(const fs::path& prefix, const std::string& kind) const {
    const fs::path tessera = prefix / "bin/tessera";
    newcomer_.run({tessera, "run", "fire", "--steps", "20", "--force", "--out", "forest"});
    EXPECT_TRUE(exists(in_home("forest/final.png")));
    const std::string name = "my-" + kind;
    std::string output = newcomer_.follow_new(tessera, name, kind);
    EXPECT_THAT(output, HasSubstr(" 0 failed"));
    EXPECT_THAT(file_contents(in_home(name) / "build/CMakeCache.txt"),
                HasSubstr("Tessera_DIR:PATH=" + prefix.string()));
    see_in_window(tessera, name);
    return output;
  }

  static void expect_cuda_if_there_is_nvcc(const std::string& output) {
    if (!host::find_program("nvcc")) return;
    EXPECT_THAT(output, HasSubstr("Tessera: CUDA kernels for"));
    EXPECT_THAT(output, testing::Not(HasSubstr("it has no CUDA back end")));
  }

  Newcomer newcomer_;
};

TEST_F(SlowJourney, FromTheArchive) {
  const fs::path archive = package("TGZ");
  create_directory(in_home("my tessera"));
  newcomer_.run({"tar", "-xf", archive, "--strip-components=1", "-C", in_home("my tessera")});
  expect_cuda_if_there_is_nvcc(travel(in_home("my tessera"), "lattice"));
}

// Left to itself, nvcc builds a kernel without the call.
TEST_F(SlowJourney, AFunctionThatLacksTheRuleMarkStopsTheCudaBuild) {
  if (!host::find_program("nvcc")) GTEST_SKIP() << "no nvcc";
  newcomer_.run({tessera_program(), "new", "heat"});
  newcomer_.run({"cmake", "-S", "heat", "-B", "build", "-G", "Ninja"});
  const std::string sound = file_contents(in_home("heat/heat.cpp"));
  for (const char* slip :
       {"s/TESSERA_RULE Cell update/Cell update/",
        "s/+ diffusivity/+ rate()/; s/^};/float rate() const { return diffusivity; } };/"}) {
    newcomer_.run({"sed", "-i", slip, newcomer_.home().write("heat/heat.cpp", sound)});
    const host::ProcessResult result = run_process(
        newcomer_.command({"ninja", "-C", "build", "CMakeFiles/heat.dir/heat_heat.cu.o"}),
        host::Seconds(1000));
    EXPECT_FALSE(result.succeeded()) << slip;
    EXPECT_THAT(result.output, HasSubstr("calling a __host__ function")) << slip;
  }
}

TEST_F(SlowJourney, TablesInTheStructGetOneErrorThatSaysWhereTheyBelong) {
  if (!host::find_program("nvcc")) GTEST_SKIP() << "no nvcc";
  newcomer_.run({tessera_program(), "new", "heat"});
  newcomer_.run(
      {"cmake", "-S", "heat", "-B", "build", "-G", "Ninja", "-DCMAKE_CUDA_COMPILER_LAUNCHER=env"});
  const std::string sound = file_contents(in_home("heat/heat.cpp"));
  const auto compile_with = [&](const std::string& tables) {
    newcomer_.run({"sed", "-i", "s/+ diffusivity/+ a[cells.x % 2] * b[cells.y % 2]/; " + tables,
                   newcomer_.home().write("heat/heat.cpp", sound)});
    return run_process(
        newcomer_.command({"ninja", "-C", "build", "CMakeFiles/heat.dir/heat_heat.cu.o"}),
        host::Seconds(1000));
  };
  const host::ProcessResult inside =
      compile_with("s/^};/static constexpr float a[2] = {0, 1}, b[2] = {1, 0}; };/");
  EXPECT_FALSE(inside.succeeded());
  EXPECT_THAT(inside.output,
              testing::AllOf(HasSubstr("the GPU cannot read Heat::a, Heat::b. Move"),
                             HasSubstr("TESSERA_TABLE"), HasSubstr("explain_nvcc.sh env "),
                             testing::Not(HasSubstr("undefined in device code"))));
  const host::ProcessResult outside =
      compile_with("s/^struct Heat/TESSERA_TABLE float a[2] = {0, 1}, b[2] = {1, 0}; &/");
  EXPECT_TRUE(outside.succeeded()) << outside.output;
}

TEST_F(SlowJourney, FromTheDebianPackageWithoutNvcc) {
  if (!host::find_program("dpkg-deb")) GTEST_SKIP() << "this is not Debian";
  const fs::path file = package("DEB");
  EXPECT_THAT(newcomer_.run({"dpkg-deb", "--field", file, "Depends"}), HasSubstr("libhdf5"));
  newcomer_.run({"dpkg-deb", "--extract", file, in_home("root")});
  hide_nvcc();
  const std::string output = travel(in_home("root/usr"), "lattice");
  EXPECT_THAT(output, HasSubstr("CPU kernels only, as no nvcc"));
  EXPECT_THAT(output, HasSubstr("it has no CUDA back end"));
}

TEST_F(SlowJourney, FromAnInstallationThatWasMoved) {
  newcomer_.run({"cmake", "--install", build_folder(), "--prefix", in_home("first")});
  fs::rename(in_home("first"), in_home("moved"));
  expect_cuda_if_there_is_nvcc(travel(in_home("moved"), "network"));
  travel(in_home("moved"), "c");
  travel(in_home("moved"), "volume");
}

// The clone is built without CUDA, which must not keep the newcomer's own model from having it.
TEST_F(SlowJourney, FromAClone) {
  const fs::path build = build_clone();
  expect_cuda_if_there_is_nvcc(travel(build, "lattice"));
  hide_nvcc();
  EXPECT_THAT(travel(build, "network"), HasSubstr("it has no CUDA back end"));
}

}  // namespace
}  // namespace tessera::test
