// When the `tessera` command starts a compiler, and what it does when that misbehaves.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <thread>

#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kHangs = "sleep 60 & echo $! >\"$0.child\"; wait";
constexpr const char* kCompiled = R"("kernels": ?"compiled")";
constexpr const char* kInterpreted = R"("kernels": ?"interpreted")";

template <class Condition>
bool comes_true(const Condition& condition) {
  for (int look = 0; look < 3000 && !condition(); ++look)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

class WithCompiler : public testing::Test {
 protected:
  WithCompiler() {
    folder_.write("heat.toml",
                  "[model]\nsize = 40\ndt = 0.1\nsteps = 20\nequations = 'du/dt = D * lap(u)'\n"
                  "start = 'u = uniform()'\n[parameters]\nD = 1\n");
  }

  /// A script that notes each call, and then does this.
  void install_compiler(const std::string& script) const {
    permissions(folder_.write("a compiler", "#!/bin/sh\necho >>\"$0.calls\"\n" + script + "\n"),
                std::filesystem::perms::owner_all);
  }
  [[nodiscard]] std::string note(const std::string& ending) const {
    const std::filesystem::path file = folder_ / ("a compiler." + ending);
    return exists(file) ? file_contents(file) : "";
  }
  [[nodiscard]] std::size_t calls() const { return note("calls").size(); }

  /// The process that a hanging compiler started.
  [[nodiscard]] int await_child() const {
    return comes_true([this] { return note("child").ends_with("\n"); }) ? std::stoi(note("child"))
                                                                        : 0;
  }

  [[nodiscard]] host::Command command(const char* verb, std::vector<std::string> more,
                                      const std::vector<std::string>& environment = {}) {
    more.insert(more.begin(), {verb, "heat.toml", "--backend", "cpu", "--json", "--out",
                               "out" + std::to_string(++commands_)});
    host::Command made = tessera_command(std::move(more), folder_.path());
    made.environment.insert(made.environment.end(),
                            {"TESSERA_KERNELS", "TESSERA_CACHE=" + (folder_ / "cache").string(),
                             "TESSERA_CXX=" + (folder_ / "a compiler").string()});
    made.environment.insert(made.environment.end(), environment.begin(), environment.end());
    return made;
  }
  [[nodiscard]] host::Command waiting_run(const std::vector<std::string>& environment = {}) {
    return command("run", {"--set", "kernels=compiled"}, environment);
  }
  static host::ProcessResult finish(const host::Command& run) {
    host::ProcessResult result = run_process(run, host::Seconds(200));
    EXPECT_TRUE(result.succeeded()) << result.errors;
    return result;
  }

  const TempFolder folder_;
  int commands_ = 0;
};

TEST_F(WithCompiler, RunsAndSweepsShareOneCompilationWhateverTheirParameters) {
  install_compiler("exec c++ \"$@\"");
  std::list<host::ChildProcess> runs;
  for (int run = 0; run < 3; ++run) runs.emplace_back(waiting_run());
  finish(command("sweep", {"--vary", "D=0.5,1,2", "--set", "kernels=compiled"}));
  for (host::ChildProcess& run : runs)
    EXPECT_THAT(run.finish(host::Seconds(200)).output, ContainsRegex(kCompiled));
  EXPECT_THAT(finish(command("run", {"--set", "D=0.25", "--set", "width=77"})).output,
              ContainsRegex(kCompiled));
  EXPECT_EQ(calls(), 1);

  install_compiler("echo 'a newer one'; exit 1");
  EXPECT_THAT(finish(waiting_run()).errors, HasSubstr("a newer one"));
}

TEST_F(WithCompiler, ARunGoesOnAndSaysWhyIfCompilingFails) {
  const std::pair<const char*, const char*> mishaps[] = {
      {"echo 'In a header:'; echo 'rule.cpp:1: error: too old'; exit 1", "error: too old"},
      {"kill -KILL $$", "signal 9"},
      {"echo junk >rule.so", "cannot be loaded"},
      {"true", "cannot be loaded"}};
  for (const auto& [script, reason] : mishaps) {
    install_compiler(script);
    const host::ProcessResult result = finish(waiting_run());
    EXPECT_THAT(result.output, ContainsRegex(kInterpreted));
    EXPECT_THAT(result.errors, AllOf(HasSubstr("stays interpreted"), HasSubstr(reason)));
  }
  for (const auto& left : std::filesystem::directory_iterator(folder_ / "cache/kernels"))
    EXPECT_EQ(left.path().filename(), "lock");
  EXPECT_THAT(finish(waiting_run({"TESSERA_CXX", "PATH=."})).errors, HasSubstr("no C++ compiler"));
}

TEST_F(WithCompiler, ARunNeitherWaitsForItNorLeavesItRunning) {
  install_compiler(kHangs);
  host::ChildProcess run(command("run", {"--steps", "2000000000", "--every", "100000000"}));
  const int child = await_child();
  ASSERT_NE(child, 0);
  run.send_signal(SIGINT);
  EXPECT_FALSE(run.finish(host::Seconds(30)).timed_out);
  EXPECT_TRUE(comes_true([child] {
    std::error_code gone;
    return !std::filesystem::exists("/proc/" + std::to_string(child) + "/exe", gone);
  }));
}

TEST_F(WithCompiler, AKilledRunHoldsUpNoOther) {
  install_compiler("test -e \"$0.child\" && echo 'its turn' && exit 1\n" + std::string(kHangs));
  host::ChildProcess first(waiting_run());
  const int child = await_child();
  ASSERT_NE(child, 0);
  host::ChildProcess second(waiting_run());
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_EQ(calls(), 1);
  first.send_signal(SIGKILL);
  EXPECT_THAT(second.finish(host::Seconds(30)).errors, HasSubstr("its turn"));
  kill(child, SIGKILL);
}

}  // namespace
}  // namespace tessera::test
