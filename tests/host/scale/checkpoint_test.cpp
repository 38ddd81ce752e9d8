#include "host/results/checkpoint/checkpoint.hpp"

#include <csignal>
#include <thread>

#include "host/base/atomic_file.hpp"
#include "tests/host/scale/fixtures.hpp"

namespace tessera::host {
namespace {

using Resumed = ModelCaseTest;

// The breaks lie off every schedule, and on either side of the change and the averages' start.
TEST_P(Resumed, EqualsAnUnbrokenRunAcrossBackEndsAndSlices) {
  const Words run = words_of("run model.toml --every 4 --frames 10 --average-from 15 --out");
  const Words on_cpu{"--backend", "cpu"};
  const Json unbroken = json_of(run + Words{"unbroken"} + on_cpu);
  (void)json_of(run + words_of("broken --steps 17") + backend());
  (void)json_of(words_of("resume broken --steps 21") + on_cpu + sliced());
  (void)json_of(words_of("resume broken --steps 43 --checkpoint-every 7") + backend() + sliced());
  expect_same_outcome(json_of(words_of("resume broken --steps 70") + backend()), unbroken);
  expect_same_files("unbroken", "broken", run_results + Words{"averages.csv"});
}

INSTANTIATE_TEST_SUITE_P(Models, Resumed, testing::ValuesIn(model_cases(false)),
                         testing::PrintToStringParamName());

class Resume : public ScaleTest {
 protected:
  void run_to_step_ten(const std::string& more = "--every 3") const {
    (void)json_of(words_of("run stir --steps 10 --out out " + more));
  }
  [[nodiscard]] std::filesystem::path checkpoint() const { return folder_ / "out/checkpoint.h5"; }
};

TEST_F(Resume, ASignalLeavesACheckpointAndSaysSo) {
  for (const int signal : {SIGINT, SIGTERM}) {
    remove_all(folder_ / "out");
    ChildProcess child(
        command(words_of("run stir --steps 1e9 --every 7 --checkpoint-every 1e8 --out out")));
    wait_for_file(checkpoint());
    child.send_signal(signal);
    const ProcessResult result = child.finish(Seconds(60));
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_THAT(result.errors, HasSubstr("tessera resume out"));
    const std::string steps = std::to_string(Checkpoint(checkpoint()).header().step + 9);
    expect_same_outcome(json_of({"resume", "out", "--steps", steps}),
                        json_of(words_of("run stir --every 7 --force --out all --steps " + steps)));
    expect_same_files("out", "all", run_results);
  }
}

TEST_F(Resume, AFinishedRunIsLeftAsItWas) {
  run_to_step_ten("--frames 4");
  copy(folder_ / "out", folder_ / "before");
  std::this_thread::sleep_for(std::chrono::seconds(1));  // a stored time of day would now differ
  EXPECT_EQ(json_of({"resume", "out/checkpoint.h5"})["steps"], 10);
  expect_same_files("before", "out", run_results + Words{"run.toml", "checkpoint.h5"});
  EXPECT_THAT(complaint(words_of("resume out --steps 9")), HasSubstr("at step 10 already"));
}

TEST_F(Resume, TheCheckpointAloneIsEnoughExceptForFrames) {
  run_to_step_ten("--frames 4");
  create_directory(folder_ / "alone");
  copy(checkpoint(), folder_ / "alone");
  const ProcessResult result = tessera(words_of("resume alone --steps 15"));
  EXPECT_EQ(result.exit_status, 0);
  EXPECT_THAT(result.errors, HasSubstr("will lack 3 frames"));
  (void)json_of(words_of("resume out --steps 15"));
  expect_same_files("alone", "out", {"series.csv", "final.png"});
}

TEST_F(Resume, InputsAreFoundBesideAMovedCheckpointAndMustBeUnchanged) {
  const auto graph = folder_.write("edges.txt", "1 2\n2 3\n3 4\n4 5\n");
  const Words run = words_of("run epidemic --set graph=edges.txt --set infected=1 --steps");
  const Json unbroken = json_of(run + Words{"9"});
  (void)json_of(run + words_of("2 --out out"));
  rename(graph, folder_ / "out/edges.txt");
  expect_same_outcome(json_of(words_of("resume out --steps 9")), unbroken);
  folder_.write("out/edges.txt", "1 2\n2 3\n3 4\n3 5\n");
  EXPECT_THAT(complaint({"resume", "out"}), HasSubstr("edges.txt has changed"));
}

TEST_F(Resume, ForeignAndNewerFilesAreRefusedWithTheReason) {
  EXPECT_THAT(complaint({"resume", "out"}), HasSubstr("is not a folder"));
  run_to_step_ten();
  const std::string good = file_contents(checkpoint());
  const auto reason_for = [&](const std::string& bytes) {
    write_file(checkpoint(), bytes);
    return complaint({"resume", "out"});
  };
  EXPECT_THAT(reason_for(""), HasSubstr("not an HDF5 file"));
  EXPECT_THAT(reason_for(good.substr(0, good.size() - 1)), HasSubstr("damaged or cut short"));
  EXPECT_THAT(reason_for(file_contents(folder_ / "out/fields.h5")),
              HasSubstr("not a Tessera checkpoint"));
  hdf5::File newer = hdf5::File::create(checkpoint(), checkpoint());
  newer.set_attribute("format", checkpoint_format + 1);
  newer.close();
  EXPECT_THAT(complaint({"resume", "out"}), HasSubstr("from a newer Tessera"));
  remove(checkpoint());
  EXPECT_THAT(complaint({"resume", "out"}), HasSubstr("no such file"));
}

TEST_F(Resume, AStateFromAnotherVersionOrBuildOfTheModelIsRefused) {
  WholeSimulation simulation(stir_model(), make_setup(stir_model().descriptor(), {}));
  const RunSpec spec = resolved_spec({}, simulation.model(), simulation.info().values);
  create_directory(folder_ / "out");
  const auto reason_for = [&](uint64_t hash, const std::function<void(RunSpec&)>& alter) {
    RunSpec altered = spec;
    alter(altered);
    write_checkpoint(checkpoint(), {0, hash}, altered, simulation, {}, [](const ByteSink&) {});
    return complaint({"resume", "out"});
  };
  const auto with = [](const char* setting) {
    return [=](RunSpec& altered) { altered.parameters = settings_from({setting}); };
  };
  const uint64_t hash = simulation.hash();
  EXPECT_THAT(reason_for(hash, [](RunSpec& altered) { altered.record.plugin_version = "0.9"; }),
              HasSubstr("version 0.9"));
  EXPECT_THAT(reason_for(hash + 1, with("gain=1")), HasSubstr("hash differs"));
  EXPECT_THAT(reason_for(hash, with("width=8")), HasSubstr("does not fit"));
  EXPECT_THAT(reason_for(hash, with("height=62")), HasSubstr("too short"));
  EXPECT_THAT(reason_for(hash, with("height=60")), HasSubstr("too long"));
}

// A flipped bit may also land in padding, where it harms nothing.
TEST_F(Resume, NoFlippedBitGoesUnnoticed) {
  run_to_step_ten("--average-from 2");
  const std::string good = file_contents(checkpoint());
  const auto contents = [&] {
    const Checkpoint opened(checkpoint());
    WholeSimulation simulation(stir_model(), make_setup(stir_model().descriptor(), opened.spec()));
    opened.restore(simulation, opened.spec().record);
    std::vector<double> all = values_of(simulation);
    opened.replay_series(1, [&](uint64_t, auto row) { all.push_back(row[0]); });
    all.push_back(opened.averages().at(0).mean());
    return all;
  };
  const std::vector<double> expected = contents();
  std::mt19937_64 random(3);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string damaged = good;
    damaged[random() % good.size()] ^= static_cast<char>(1 << random() % 8);
    folder_.write("out/checkpoint.h5", damaged);
    try {
      EXPECT_EQ(contents(), expected);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), AllOf(HasSubstr("cannot resume"), HasSubstr("damaged")));
      EXPECT_EQ(error.exit_status(), 2);
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
}

TEST_F(Resume, WhatCannotBeCheckpointedSaysSo) {
  EXPECT_THAT(complaint(words_of("run stir --checkpoint-every 5")), HasSubstr("needs --out"));
  EXPECT_THAT(complaint(words_of("run bare --checkpoint-every 5 --out out")),
              HasSubstr("tessera.state"));
  run_to_step_ten();
  (void)json_of(words_of("run bare --out out --force"));
  EXPECT_FALSE(exists(checkpoint()));
}

using LargeFrames = ScaleTest;

// Three strips, the last of them short, and one very long row in two parts of unequal length.
TEST_F(LargeFrames, ReadBackExactlyAndDoNotDependOnTheThreads) {
  for (const Words& size :
       {Words{"width=1500", "height=1501"}, Words{"width=1048579", "height=2"}}) {
    const Words run = Words{"run", "stir", "--set", size[0], "--set", size[1]} +
                      words_of("--steps 1 --frames 1 --force --out");
    (void)json_of(run + words_of("one --threads 1"));
    (void)json_of(run + words_of("three --threads 3"));
    expect_same_files("one", "three", run_results);

    WholeSimulation expected(
        stir_model(), make_setup(stir_model().descriptor(), {.parameters = settings_from(size)}));
    const hdf5::File file = hdf5::File::open(folder_ / "three/fields.h5");
    const Field& field = expected.info().fields[0];
    const auto [height, width] = std::pair(expected.info().shape[0], expected.info().shape[1]);
    for (uint64_t frame = 0; frame < 2; expected.step(1), ++frame) {
      std::vector<int32_t> stored(width * height);
      std::vector<int32_t> cells(width * height);
      file.dataset(field.name)
          .read({frame, 0, 0}, {1, height, width}, field.element, stored.data());
      expected.render({0, 0, 0, width, height}, cells.data());
      EXPECT_TRUE(stored == cells) << width << ", frame " << frame;
    }
  }
}

}  // namespace
}  // namespace tessera::host
