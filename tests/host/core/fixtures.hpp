#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "host/base/timing.hpp"
#include "host/catalog/model/json.hpp"
#include "host/catalog/model/values.hpp"
#include "host/engine/simulation/whole_simulation.hpp"
#include "tests/support/support.hpp"

namespace tessera::host {

using test::file_contents;
using test::TempFolder;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// "counter" or "bare", loaded into the test's own process.
inline const LoadedModel& test_model(const std::string& name = "counter") {
  static const std::vector<LoadedModel> models = load_unprobed(test::test_plugin_file("counter"));
  return models.at(name == "counter" ? 0 : 1);
}

inline std::vector<Setting> settings_from(const Words& assignments) {
  std::vector<Setting> settings;
  for (const std::string& text : assignments) settings.push_back(parse_setting(text, "--set"));
  return settings;
}

inline WholeSimulation simulate(const Words& assignments = {},
                                const std::string& name = "counter") {
  const LoadedModel& model = test_model(name);
  return {model, make_setup(model.descriptor(), {.parameters = settings_from(assignments)})};
}

inline std::vector<double> values_of(Simulation& simulation, size_t field = 0) {
  std::vector<double> all;
  for_each_strip(simulation, field, [&](const View& strip, const void* values) {
    for (uint64_t index = 0; index < strip.pixel_count(); ++index) {
      all.push_back(element_at(simulation.info().fields[field].element, values, index));
    }
  });
  return all;
}

/// The message of the error that `body` throws, which must be of this kind.
inline std::string refusal(const std::function<void()>& body,
                           Error::Kind kind = Error::Kind::bad_input) {
  try {
    body();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  return "(nothing was refused)";
}

/// Runs the command in a folder of its own, with the test plugins in its subfolder `mine`.
class CommandTest : public testing::Test {
 protected:
  CommandTest() {
    add_plugin("counter");
    add_plugin("ring");
  }

  void add_plugin(const std::string& name, const std::string& subfolder = "mine") const {
    create_directories(folder_ / subfolder);
    copy_file(test::test_plugin_file(name), folder_ / subfolder / (name + ".so"));
  }

  [[nodiscard]] Command command(Words words) const {
    words.insert(words.end(), {"--plugins", folder_ / "mine"});
    Command made = test::tessera_command(words, folder_.path());
    made.environment.insert(made.environment.end(), environment_.begin(), environment_.end());
    return made;
  }

  ProcessResult tessera(const Words& words) const {
    return run_process(command(words), Seconds(300));
  }

  /// Of a command that must succeed.
  Json json_of(Words words) const {
    words.emplace_back("--json");
    const ProcessResult result = tessera(words);
    EXPECT_EQ(result.exit_status, 0) << result.errors;
    return Json::parse(result.output);
  }

  /// What a command says that must end with this status, and print no result.
  std::string complaint(const Words& words, int status = 2) const {
    const ProcessResult result = tessera(words);
    EXPECT_EQ(result.exit_status, status) << result.errors;
    EXPECT_EQ(result.output, "");
    return result.errors;
  }

  /// Starts a run of `counter` that would take hours, and waits until its model is made.
  [[nodiscard]] std::unique_ptr<ChildProcess> start_long_run(Words words) const {
    words.insert(words.begin(), {"run", "counter", "--steps", "1e9", "--set", "size=300", "--set",
                                 "label=started", "--threads", "1", "--backend", "cpu"});
    auto child = std::make_unique<ChildProcess>(command(words));
    const Stopwatch watch;
    while (child->errors().find("started") == std::string::npos && watch.seconds() < 120) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return child;
  }

  /// Gnuplot takes longer than all the rest of a small run.
  void hide_programs() { environment_.emplace_back("PATH=/nonexistent"); }

  TempFolder folder_;
  Words environment_;
};

}  // namespace tessera::host
