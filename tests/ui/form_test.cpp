#include <gmock/gmock.h>

#include "host/catalog/model/values.hpp"
#include "tessera/ext/live.h"
#include "ui/state/parameter_form.hpp"

namespace tessera::ui {
namespace {

class Form : public testing::Test {
 protected:
  static constexpr size_t rate = 0;
  static constexpr size_t side = 1;

  Form() { form_.started({}, host::default_values(form_.model())); }

  [[nodiscard]] std::vector<std::string> restart_settings() const {
    std::vector<std::string> texts;
    for (const host::Setting& setting : form_.filled({}).parameters) {
      texts.push_back(setting.name + "=" + setting.value);
    }
    return texts;
  }

  ParameterForm form_{{.name = "model",
                       .parameters = {{.name = "rate",
                                       .default_value = {host::Origin::by_default, 0, 0.5},
                                       .maximum = 1,
                                       .flags = TESSERA_PARAMETER_LIVE},
                                      {.name = "side",
                                       .type = host::ParameterType::integer,
                                       .default_value = {host::Origin::by_default, 8},
                                       .maximum = 100}},
                       .presets = {{"fast", "", {{"rate", "0.9"}}}},
                       .extensions = {TESSERA_EXT_LIVE}},
                      {}};
};

TEST_F(Form, ALiveValueIsSentAtOnceAndSurvivesARestart) {
  const host::Setting setting = form_.enter(rate, "0.25").value_or(host::Setting{});
  EXPECT_EQ(setting.value, "0.25");
  EXPECT_FALSE(form_.needs_restart());
  form_.edit_accepted(setting);
  EXPECT_THAT(restart_settings(), testing::ElementsAre("rate=0.25"));
  EXPECT_EQ(form_.reset(rate).value_or(host::Setting{}).value, "0.5");
}

TEST_F(Form, AnyOtherWaitsForARestart) {
  EXPECT_FALSE(form_.enter(side, "20"));
  EXPECT_TRUE(form_.waits_for_restart(side));
  EXPECT_THAT(restart_settings(), testing::ElementsAre("side=20"));
  form_.reset(side);
  EXPECT_FALSE(form_.needs_restart());
  EXPECT_THAT(restart_settings(), testing::IsEmpty());
}

TEST_F(Form, ARefusalIsExplainedAtItsParameter) {
  EXPECT_FALSE(form_.enter(rate, "2"));
  EXPECT_THAT(form_.error(rate), testing::HasSubstr("0 to 1"));

  form_.enter(rate, "0.7");
  form_.edit_refused("rate", "too fast");
  EXPECT_EQ(form_.shown(rate).real, 0.5);
  EXPECT_EQ(form_.error(rate), "too fast");

  form_.enter(side, "13");
  form_.start_refused("at this rate, outside of all sense, side must be even");
  EXPECT_EQ(form_.error(rate), "");
  EXPECT_THAT(form_.error(side), testing::HasSubstr("even"));
  form_.start_refused("accelerate elsewhere");
  EXPECT_EQ(form_.general_error(), "accelerate elsewhere");
}

TEST_F(Form, AValueThatARunFileChangesDoesNotLeakIntoTheRestart) {
  host::Values later = host::default_values(form_.model());
  later[rate] = {host::Origin::given, 0, 0.1};
  form_.follow(later);
  EXPECT_EQ(form_.shown(rate).real, 0.1);
  EXPECT_THAT(restart_settings(), testing::IsEmpty());
}

TEST_F(Form, APresetKeepsWhatNoPresetSets) {
  EXPECT_EQ(form_.preset(), nullptr);
  form_.enter(side, "20");
  form_.choose_preset(form_.model().presets[0]);
  EXPECT_THAT(restart_settings(), testing::ElementsAre("rate=0.9", "side=20"));
  EXPECT_EQ(form_.preset(), form_.model().presets.data());
}

}  // namespace
}  // namespace tessera::ui
