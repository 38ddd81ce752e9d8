#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/sdk/authoring/newcomer.hpp"

namespace tessera::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A machine on which some programs are scripts.
class Machine : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TESSERA_SOURCES)) GTEST_SKIP() << "the sources are not here";
    user_.set("PATH=" + (user_.home() / "bin").string() + ":" + std::getenv("PATH"));
  }

  void pretend(const std::string& program, const std::string& script) const {
    permissions(user_.home().write("bin/" + program, "#!/bin/sh\n" + script + "\n"),
                std::filesystem::perms::owner_all);
  }

  [[nodiscard]] host::ProcessResult attempt(std::vector<std::string> arguments) const {
    return run_process(user_.command(std::move(arguments)), host::Seconds(120));
  }

  Newcomer user_;
};

TEST_F(Machine, EachGpuGetsWhatNvccCanGiveIt) {
  pretend("nvcc", "printf 'compute_%s\\n' 75 80 100 90");
  const auto script = user_.home().write(
      "choose.cmake", "include(\"" TESSERA_SOURCES
                      "/sdk/cmake/TesseraGpus.cmake\")\n"
                      "tessera_choose_architectures(nvcc chosen)\nmessage(\"<${chosen}>\")\n");
  const auto choice_for = [&](const std::string& gpus) {
    pretend("nvidia-smi", "printf '%s\\n' " + gpus);
    return attempt({"cmake", "-P", script}).errors;
  };
  EXPECT_EQ(choice_for("9.0 9.0 10.0"), "<90;100>\n");
  EXPECT_THAT(choice_for("12.0"), AllOf(HasSubstr("<100-virtual>"), HasSubstr("PTX")));
  EXPECT_THAT(choice_for("6.1 8.6"), AllOf(HasSubstr("<80-virtual>"), HasSubstr("too old")));
  EXPECT_THAT(choice_for("6.1"), HasSubstr("<>"));
  EXPECT_EQ(choice_for("N/A"), "<75-real;80-real;90>\n");
}

TEST_F(Machine, AnOldCMakeIsNamedBeforeAnythingIsInstalled) {
  pretend("cmake", "echo cmake version 3.22.1");
  pretend("dpkg-query", "exit 1");
  pretend("sudo", "exec \"$@\"");
  pretend("apt-get", "echo \"$@\" >>apt.log");
  pretend("apt-cache", "echo '  Candidate: 3.22.1-1ubuntu1'");
  const host::ProcessResult result = attempt({TESSERA_SOURCES "/scripts/run"});
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("needs CMake 3.25"), HasSubstr("3.22.1")));
  EXPECT_THAT(file_contents(user_.home() / "apt.log"), Not(HasSubstr("install")));
}

TEST_F(Machine, VideoNeedsNoLibx264) {
  const std::string ffmpeg = host::find_program("ffmpeg").value_or("ffmpeg");
  pretend("ffmpeg",
          "case \"$*\" in\n-encoders) echo ' V.S... mpeg4 MPEG-4';;\n*x264*) exit 1;;\n"
          "*) exec " +
              ffmpeg + " \"$@\";;\nesac");
  user_.home().write("noise.toml", "[model]\nequations = 'du/dt = normal()'\n");
  const auto film = [&](const char* video) {
    return attempt({tessera_program(), "run", "noise.toml", "--set", "size=16", "--steps", "4",
                    "--frames", "1", "--video", video});
  };
  EXPECT_THAT(film("a.mp4").errors, HasSubstr("lacks libx264, so the video is encoded by mpeg4"));
  EXPECT_EQ(user_.run({"ffprobe", "-v", "error", "-show_entries", "stream=codec_name,nb_frames",
                       "-of", "csv=p=0", "a.mp4"}),
            "mpeg4,5\n");
  EXPECT_THAT(film("a.webm").errors, HasSubstr("a.webm: this ffmpeg lacks libvpx-vp9"));
}

}  // namespace
}  // namespace tessera::test
