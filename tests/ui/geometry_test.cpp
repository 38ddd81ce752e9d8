#include <gmock/gmock.h>

#include <random>

#include "ui/state/axis.hpp"
#include "ui/state/camera.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/redraws.hpp"
#include "ui/state/slider_scale.hpp"
#include "ui/state/speeds.hpp"

namespace tessera::ui {
namespace {

TEST(Camera, AnyViewLiesInTheGridAndCostsNoMoreThanTheViewport) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const uint64_t width = 1 + random() % (uint64_t{2} << random() % 20);
    const uint64_t height = 1 + random() % (uint64_t{2} << random() % 20);
    Camera camera;
    camera.frame({width, height}, {800, 600});
    for (int move = 0; move < 30; ++move) {
      const host::View view = camera.view(0);
      ASSERT_LE(view.x + view.width, width);
      ASSERT_LE(view.y + view.height, height);
      ASSERT_THAT(view.pixels_x,
                  testing::AllOf(testing::Ge(1), testing::Le(std::min<uint64_t>(view.width, 802))));
      ASSERT_THAT(view.pixels_y, testing::AllOf(testing::Ge(1),
                                                testing::Le(std::min<uint64_t>(view.height, 602))));
      camera.zoom_by(random() % 3 == 0 ? 0.4 : 2.5,
                     {1.0 * (random() % 800), 1.0 * (random() % 600)});
      camera.pan_by({random() % 2000 - 1000.0, random() % 2000 - 1000.0});
    }
  }
}

TEST(Camera, ZoomsFromTheWholeGridToCellsAboutThePointer) {
  Camera camera;
  camera.frame({65536, 65536}, {600, 600});
  EXPECT_EQ(camera.view(0).width, 65536);
  const Point before = camera.to_grid({150, 450});
  for (int notch = 0; notch < 60; ++notch) camera.zoom_by(1.25, {150, 450});
  EXPECT_NEAR(camera.to_grid({150, 450}).x, before.x, 1e-6);
  EXPECT_LE(camera.view(0).width, 7);
  camera.zoom_by(1e-9, {0, 0});
  EXPECT_TRUE(camera.shows_all());
}

std::vector<std::string> tick_labels(double low, double high, bool logarithmic = false) {
  Axis axis(logarithmic);
  axis.include(low);
  axis.include(high);
  axis.include(NAN);
  axis.finish(0);
  std::vector<std::string> labels;
  for (const Tick& tick : axis.ticks(5)) labels.push_back(tick.label);
  return labels;
}

TEST(Axis, TicksAreRoundAndFew) {
  using testing::ElementsAre;
  EXPECT_THAT(tick_labels(-0.1, 0.31), ElementsAre("-0.1", "0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(tick_labels(0, 150'000), ElementsAre("0", "50k", "100k", "150k"));
  EXPECT_THAT(tick_labels(1e-5, 0.02, true), ElementsAre("1e-5", "1e-4", "0.001", "0.01"));
  EXPECT_THAT(tick_labels(4, 4), ElementsAre("2", "3", "4", "5", "6"));
  EXPECT_THAT(tick_labels(-1, 0, true), ElementsAre("2", "4", "6", "8", "10"));
}

TEST(Numbers, ReadAtAGlance) {
  EXPECT_EQ(grouped(1'002'003), "1,002,003");
  EXPECT_EQ(abbreviated(999'600), "1M");
  EXPECT_EQ(abbreviated(17.4e12), "17.4T");
  EXPECT_EQ(readable(-12345), "-12,345");
  EXPECT_EQ(readable(0.123456789), "0.12346");
}

TEST(SliderScale, SuitsTheParameter) {
  host::Parameter chance{.default_value = {.real = 1e-4}, .minimum = 0, .maximum = 1};
  EXPECT_EQ(slider_scale(chance).value_or(SliderScale{}).value_at(0.30004), 0.3);

  chance.flags = TESSERA_PARAMETER_LOGARITHMIC;
  const SliderScale scale = slider_scale(chance).value_or(SliderScale{});
  EXPECT_EQ(scale.value_at(0), 0);
  EXPECT_EQ(scale.value_at(scale.position(1e-4)), 1e-4);
  EXPECT_NEAR(scale.position(1e-2) - scale.position(1e-3), 1.0 / 7, 1e-12);

  host::Parameter open{.default_value = {.real = 2}, .minimum = 0, .maximum = INFINITY};
  EXPECT_FALSE(slider_scale(open));
  open.flags = TESSERA_PARAMETER_LIVE;
  EXPECT_EQ(slider_scale(open).value_or(SliderScale{}).high, 8);
  open.default_value.real = 0;
  EXPECT_EQ(slider_scale(open).value_or(SliderScale{}).high, 1);
}

TEST(Speeds, RunFromOneStepASecondToUnlimited) {
  EXPECT_EQ(shifted_speed(1, -1), 1);
  EXPECT_EQ(shifted_speed(50'000, 1), 0);
  EXPECT_EQ(shifted_speed(0, 1), 0);
  EXPECT_EQ(shifted_speed(0, -1), 50'000);
}

TEST(Redraws, StopSoonAfterTheLastInput) {
  Redraws redraws(host::Seconds(0.5));
  host::Instant time(host::Seconds(10));
  redraws.note_input(time);
  int frames = 0;
  int wakings = 0;
  for (; time < host::Instant(host::Seconds(70)); ++wakings) {
    frames += redraws.take_frame(time) ? 1 : 0;
    time += std::max(redraws.time_to_wait(time), host::Seconds(0.001));
  }
  EXPECT_EQ(frames, 6);
  EXPECT_LT(wakings, 80);
}

}  // namespace
}  // namespace tessera::ui
