#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

// The counter's descriptors, cut down to one parameter and one field that a test may spoil.
struct Spoilable {
  tessera_model model = test_model().abi();
  tessera_parameter parameter = *model.parameters[0];
  tessera_field field = *model.fields[0];
  std::array<const tessera_parameter*, 2> parameters{&parameter, &parameter};
  const tessera_field* fields = &field;

  Spoilable() {
    model.parameters = parameters.data();
    model.fields = &fields;
    model.parameter_count = model.field_count = 1;
    model.preset_count = 0;
  }
};

const void* hollow_extension(const tessera_model* /*model*/, const char* name,
                             uint32_t /*revision*/) {
  static const tessera_ext_live live{sizeof live, 0, nullptr};
  return std::string_view(name) == TESSERA_EXT_LIVE ? &live : nullptr;
}

TEST(Descriptors, NonsenseIsRefusedWithItsReason) {
  using S = Spoilable;
  const std::vector<std::pair<void (*)(S&), std::string>> cases{
      {[](S& s) { s.model.struct_size = 8; }, "has struct_size 8"},
      {[](S& s) { s.model.name = nullptr; }, "has no name"},
      {[](S& s) { s.model.backends = 0; }, "names no back end"},
      {[](S& s) { s.model.render = nullptr; }, "lacks one of the calls"},
      {[](S& s) { s.model.parameters = nullptr; }, "the list is NULL"},
      {[](S& s) { s.model.parameter_count = UINT64_MAX; }, "too many"},
      {[](S& s) { s.model.parameter_count = 2; }, "two parameters are called 'width'"},
      {[](S& s) { s.model.preset_count = 1; }, "preset 'fast': counter has no parameter 'rate'"},
      {[](S& s) { s.model.extension = hollow_extension; }, "tessera.live has a call that is NULL"},
      {[](S& s) { s.parameters[0] = nullptr; }, "parameter 0 is NULL"},
      {[](S& s) { s.parameter.type = 77; }, "unknown type 77"},
      {[](S& s) { s.parameter.type = TESSERA_PARAMETER_CHOICE; }, "without a list of choices"},
      {[](S& s) { s.parameter.maximum = 0; }, "minimum above its maximum"},
      {[](S& s) { s.parameter.minimum = 7; }, "width = 6 is out of range"},
      {[](S& s) { s.field.element = 0; }, "unknown element type"},
      {[](S& s) { s.field.name = "../count"; }, "is called '../count'"},
      {[](S& s) { s.field.vector = "flow", s.field.axis = 3; }, "has the axis 3"},
      {[](S& s) { s.field.name = "step"; }, "fields.h5 keeps for itself"}};
  for (const auto& [spoil, reason] : cases) {
    Spoilable spoiled;
    ASSERT_EQ(read_model(&spoiled.model).name, "counter");
    spoil(spoiled);
    EXPECT_THAT(refusal([&] { (void)read_model(&spoiled.model); }, Error::Kind::failure),
                HasSubstr(reason));
  }
}

TEST(Descriptors, AnInstancesNonsenseIsRefused) {
  using Info = tessera_instance_info;
  const WholeSimulation simulation = simulate();
  const Info* sound = nullptr;
  simulation.instance().call(test_model().abi().info, &sound);
  const std::vector<std::pair<void (*)(Info&), std::string>> cases{
      {[](Info& info) { info.rank = 4; }, "rank 4"},
      {[](Info& info) { info.picture_width = 0; }, "its picture is empty"},
      {[](Info& info) { info.picture_width = 7; }, "the lattice's own size"},
      {[](Info& info) { info.lattice = 9; }, "unknown lattice 9"},
      {[](Info& info) { info.lattice = TESSERA_LATTICE_LINE; }, "its height must be 1"},
      {[](Info& info) { info.field_count = 0; }, "has no field"}};
  for (const auto& [spoil, reason] : cases) {
    Info info = *sound;
    spoil(info);
    EXPECT_THAT(
        refusal([&] { (void)read_info(&info, simulation.model(), {}); }, Error::Kind::failure),
        HasSubstr(reason));
  }
}

TEST(Descriptors, AreReadNoFurtherThanTheirSize) {
  Spoilable old;
  old.field.vector = "flow";
  EXPECT_EQ(read_model(&old.model).fields[0].vector, "flow");
  old.field.struct_size = offsetof(tessera_field, vector);
  EXPECT_EQ(read_model(&old.model).fields[0].vector, "");
}

TEST(Descriptors, SurviveJson) {
  ModelDescriptor model = test_model().descriptor();
  model.fields[0].categories = {{"tree", 0x00ff10, 128}};
  model.fields[0].flags |= TESSERA_FIELD_OVERLAY;
  model.fields[0].vector = "flow";
  model.fields[0].axis = 1;
  model.observables[0].flags |= TESSERA_OBSERVABLE_TIME;
  EXPECT_EQ(Json::parse(to_text(model)).get<ModelDescriptor>(), model);

  const InstanceInfo info = simulate({"gain=0.3", "width=9"}).info();
  const auto copy = Json::parse(to_text(info)).get<InstanceInfo>();
  EXPECT_THAT(copy.shape, ElementsAre(4, 9));
  EXPECT_EQ(copy.values, info.values);
  EXPECT_EQ(copy.fields, info.fields);
  EXPECT_EQ(copy.observables, info.observables);
}

}  // namespace
}  // namespace tessera::host
