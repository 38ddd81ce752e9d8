#include <gmock/gmock.h>

#include <cmath>

#include "host/catalog/discovery/catalog.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/front/location.hpp"
#include "tests/host/worker/headless.hpp"
#include "tests/host/worker/watcher.hpp"

namespace tessera::host {
namespace {

using test::Watcher;
using testing::HasSubstr;

std::string hash_at_rest(const event::Status& status) {
  return format_hash(status.hash.value_or(0));
}

TEST(Protocol, KeepsOddBytesAndNumbers) {
  const Request sent = request::Save{.file = "caf\xe9.png", .range = ColorRange{NAN, INFINITY}};
  const auto save = std::get<request::Save>(decode_request(encode(sent)));
  EXPECT_EQ(save.file, "caf\xe9.png");
  EXPECT_TRUE(std::isnan(save.range.value_or(ColorRange{}).minimum));
  EXPECT_EQ(save.range.value_or(ColorRange{}).maximum, INFINITY);
}

TEST(Worker, IsNotForTypingByHand) {
  const ProcessResult result = test::run_tessera({"worker"});
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.errors, HasSubstr("tessera gui"));
}

TEST(Worker, PlaysToTheRunsEndWithTheRowsAskedFor) {
  Watcher watcher(test::test_plugin_file("ink"), {.model = "ink", .steps = 35, .every = 10}, "cpu");
  EXPECT_EQ(hash_at_rest(watcher.ask(request::Pace{true})),
            test::headless_hash({"ink", "--steps", "35"}));
  EXPECT_TRUE(watcher.paused_itself);
  EXPECT_THAT(watcher.row_steps, testing::ElementsAre(0, 10, 20, 30));
}

TEST(Worker, SendsAFrameOfTheViewportsSizeAndOnlyWhenItChanges) {
  Watcher watcher(test::test_plugin_file("ink"), {.model = "ink", .parameters = {{"size", "1500"}}},
                  "cpu");
  const request::Look look{{0, 0, 0, 1500, 1500, 50, 40}};
  watcher.ask(look);
  EXPECT_EQ(watcher.frame.values.size(), sizeof(float) * 50 * 40);
  watcher.ask(look);
  EXPECT_EQ(watcher.frames, 1);
  watcher.ask(request::Advance{});
  EXPECT_EQ(watcher.frames, 2);
  EXPECT_EQ(watcher.frame.step, 1);
}

TEST(Worker, AnEditWaitsForTheReplayBeforeIt) {
  Watcher watcher(test::test_plugin_file("ink"), {.model = "ink"}, "cpu");
  watcher.send(request::Seek{300});
  watcher.send(request::Edit{{.paint = {{"wall", 3, 4, 3, 4, 0, 1}}}});
  EXPECT_EQ(watcher.ask(request::Seek{299}).scalars[1], 0);
  EXPECT_EQ(watcher.ask(request::Seek{300}).scalars[1], 1);
  const event::Status& status = watcher.ask(request::Probe{request::Cell{3, 4}});
  EXPECT_EQ(status.reading.value_or(event::Reading{}).values.at(1), 1);
}

TEST(Worker, NamesTheNodeUnderThePointer) {
  Watcher watcher(test::plugin_file("epidemic"),
                  {.model = "epidemic", .parameters = {{"nodes", "7"}, {"mean_degree", "2"}}},
                  "cpu");
  std::vector<std::string> nodes;
  for (uint64_t place = 0; place < watcher.info.picture_width * watcher.info.picture_height;
       ++place) {
    const request::Cell cell{place % watcher.info.picture_width,
                             place / watcher.info.picture_width};
    const event::Reading reading =
        watcher.ask(request::Probe{cell}).reading.value_or(event::Reading{});
    if (!reading.values.empty()) nodes.push_back(reading.node);
  }
  EXPECT_THAT(nodes, testing::UnorderedElementsAre("0", "1", "2", "3", "4", "5", "6"));
}

TEST(Worker, SavesAPictureFieldsAndAVideo) {
  using Kind = request::Save::Kind;
  const test::TempFolder folder;
  Watcher watcher(test::test_plugin_file("ink"), {.model = "ink"}, "cpu");
  watcher.send(request::Seek{9});
  const std::string hash =
      hash_at_rest(watcher.ask(request::Edit{{.paint = {{"wall", 0, 0, 0, 0, 0, 1}}}}));

  watcher.ask(request::Save{Kind::picture, folder / "wall.png", {1, 0, 0, 64, 48}});
  const Image image = read_image(folder / "wall.png");
  EXPECT_EQ(image.width, 1024);
  EXPECT_THAT(std::span(image.rgb).first(3), testing::ElementsAre(0xff, 0x20, 0x00));
  EXPECT_THAT(std::span(image.rgb).last(3), testing::ElementsAre(0x20, 0x30, 0x40));

  watcher.ask(request::Save{Kind::fields, folder / "fields.h5"});
  EXPECT_THAT(test::file_contents(folder / "fields.h5"),
              testing::AllOf(testing::StartsWith("\x89HDF"), HasSubstr("wall")));

  EXPECT_EQ(
      hash_at_rest(watcher.ask(request::Save{Kind::video, folder / "ink.avi", {0, 0, 0, 64, 48}})),
      hash);
  const ProcessResult frames =
      run_process({{"ffprobe", "-v", "error", "-count_frames", "-show_entries",
                    "stream=nb_read_frames", "-of", "csv=p=0", folder / "ink.avi"}},
                  test::long_patience);
  EXPECT_EQ(frames.output, "10\n");

  EXPECT_THROW(watcher.ask(request::Save{Kind::picture, folder / "no/such.png", {0, 0, 0, 1, 1}}),
               Error);
  EXPECT_EQ(watcher.ask(request::Advance{}).step, 10);
}

TEST(CudaWorker, SendsTheBoxesAndSlicesOfAVolumeThatTheCpuSends) {
  TESSERA_NEEDS_GPU();
  const test::TempFolder cache;
  setenv("TESSERA_CACHE", cache.path().c_str(), 1);
  const RunSpec spec{.model = "haze.toml",
                     .source = {"haze.toml",
                                "[model]\nsize = [40, 30, 20]\ndt = 0.1\nstart = 'u = normal()'\n"
                                "equations = 'du/dt = lap(u)'\n"}};
  Watcher cpu(test::plugin_file("equations"), spec, "cpu");
  Watcher gpu(test::plugin_file("equations"), spec, "cuda");
  uint64_t step = 0;
  for (const View& view :
       {View{0, 0, 0, 40, 30, 40, 30, TESSERA_VIEW_PICTURE, 0, 20},
        View{0, 3, 2, 35, 27, 9, 7, TESSERA_VIEW_PICTURE, 1, 18, 5}, View{0, 0, 0, 40, 30}}) {
    step += 3;
    for (Watcher* watcher : {&cpu, &gpu}) {
      watcher->ask(request::Seek{step});
      watcher->ask(request::Look{view});
    }
    EXPECT_EQ(gpu.frame.values.size(), sizeof(float) * view.pixel_count());
    EXPECT_TRUE(gpu.frame.values == cpu.frame.values) << step;
  }
  EXPECT_EQ(gpu.status.backend, Backend::cuda);
}

TEST(CudaWorker, SwitchingBackEndsKeepsTheStateOfEveryModel) {
  TESSERA_NEEDS_GPU();
  const Catalog catalog = make_catalog(
      {}, probe_plugins(plugin_files_in({test::build_folder() / "plugins"}), own_installation()));
  ASSERT_FALSE(catalog.models.empty());
  for (const CatalogEntry& entry : catalog.models) {
    if (!entry.model.supports(Backend::cuda)) continue;
    const std::string& name = entry.model.name;
    SCOPED_TRACE(name);
    Watcher watcher(entry.file, {.model = name}, "cpu");
    uint64_t step = 0;
    for (const Backend backend : {Backend::cuda, Backend::cpu, Backend::cuda}) {
      const event::Status before = watcher.ask(request::Seek{step += 7});
      const event::Status after = watcher.ask(request::SwitchBackend{backend});
      EXPECT_EQ(after.backend, backend);
      EXPECT_EQ(after.step, before.step);
      EXPECT_EQ(after.hash, before.hash);
    }
    // Going back loads, on the GPU, snapshots that either back end took.
    for (const uint64_t target : {30, 10, 3}) {
      EXPECT_EQ(hash_at_rest(watcher.ask(request::Seek{target})),
                test::headless_hash({name, "--steps", std::to_string(target)}));
    }
  }
}

}  // namespace
}  // namespace tessera::host
