#include "host/catalog/spec/run_file.hpp"

#include <random>

#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view full_run_file = R"(model = "counter"  # café
preset = "fast"
steps = 2e3
seed = "18446744073709551615"
replica = 2
every = 5
frames = 10
average_from = 7

[parameters]
width = 50
size = 8
gain = 0.1
tint = "#010203"
label = 'say "\no"'
map = "maps/a é.png"

[inputs]
count = "../start.npy"

[[change]]
step = 9
set = { rate = 2 }

[[change]]
step = 3
paint = [{ field = "count", x = 1, y = -2, to_x = 4, radius = 1.5, value = "tree" },
         { field = "count", x = 1, y = 2, value = 3 }]

[sweep]
replicas = 8
vary = { rate = "1:5:5", gain = [0.5, 2] }
)";

void expect_full_run(const RunSpec& spec, const std::filesystem::path& folder) {
  const ModelDescriptor& model = test_model().descriptor();
  EXPECT_EQ(
      resolve_values(model, spec.preset, spec.parameters),
      resolve_values(model, "fast",
                     settings_from({"size=8", "gain=0.1", "tint=#010203", R"(label=say "\no")",
                                    "map=" + (folder / "runs/maps/a é.png").string()})));
  EXPECT_EQ(
      std::tuple(spec.steps, spec.seed, spec.replica, spec.every, spec.frames, spec.average_from),
      std::tuple(2000U, UINT64_MAX, 2U, 5U, 10U, 7U));
  EXPECT_THAT(spec.inputs, ElementsAre(InputFile{"count", folder / "start.npy"}));
  ASSERT_EQ(spec.changes.size(), 2);
  EXPECT_THAT(spec.changes[0].paint, ElementsAre(Stroke{"count", 1, -2, 4, -2, 1.5, 0, "tree"},
                                                 Stroke{"count", 1, 2, 1, 2, 0, 3}));
  EXPECT_EQ(spec.changes[1].step, 9);
  EXPECT_EQ(spec.changes[1].set.at(0).value, "2");
  EXPECT_EQ(spec.sweep.replicas, 8);
  EXPECT_EQ(spec.sweep.vary.at(0).text, "1:5:5");
  EXPECT_THAT(spec.sweep.vary.at(1).values, ElementsAre("0.5", "2"));
}

TEST(RunFile, IsReadAndWrittenWhole) {
  const TempFolder folder;
  const RunSpec spec = read_run_file(folder.write("runs/a.toml", full_run_file));
  expect_full_run(spec, folder.path());
  write_run_file(folder / "b.toml", spec, test_model().descriptor());
  expect_full_run(read_run_file(folder / "b.toml"), folder.path());
}

TEST(RunFile, IsReadHoweverItWasSaved) {
  const TempFolder folder;
  for (const char* line_end : {"\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char letter : full_run_file)
      text += letter == '\n' ? line_end : std::string(1, letter);
    expect_full_run(read_run_file(folder.write("runs/a.toml", text)), folder.path());
  }
}

TEST(RunFile, MistakesAreNamedWithTheirLines) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"stesp = 5", "line 2: unknown key 'stesp'; did you mean 'steps'?"},
      {"density = 5", "parameters go under [parameters]"},
      {"steps = -5", "line 2: steps must be at least 0"},
      {"every = 0", "line 2: every must be at least 1"},
      {"preset = 3", "line 2: preset must be text in quotes"},
      {"preset = fast", "text goes in quotes"},
      {"preset = \u201cfast\u201d", "use plain quotes"},
      {"steps\u00a0= 5", "no-break space"},
      {"format = 2\nnovelty = 1", "line 2: format 2 is from a newer Tessera"},
      {"[parameters]\nrate = 1\nrate = 2", "line 4: not valid TOML"},
      {"[parameters]\nrate = [1]", "line 3: rate must be a number"},
      {"[parameters]\nrate = 12", "line 3: rate = 12 is out of range"},
      {"[parameters]\n\nrat = 1", "line 4: counter has no parameter 'rat'; did you mean 'rate'?"},
      {"[inputs]\ncount = \"C:\\maps\\a.png\"", "'single quotes'"},
      {"[[change]]\nset = { rate = 1 }", "line 2: a change needs 'step'"},
      {"[[change]]\nstep = 1\npaint = [{ field = 'count', x = 1, y = 1 }]",
       "a stroke needs 'value'"},
      {"[sweep]\nvary = { rate = [] }", "line 3: rate has no values"},
      {"a = " + std::string(100000, '['), "line 2: not valid TOML"}};
  for (const auto& item : cases) {
    EXPECT_THAT(refusal([&] {
                  const RunSpec spec = parse_run_file("model = 'counter'\n" + item.first, "a.toml");
                  (void)make_setup(test_model().descriptor(), spec);
                }),
                AllOf(HasSubstr("a.toml"), HasSubstr(item.second)));
  }
  EXPECT_THAT(refusal([] { (void)parse_run_file("", "a.toml"); }), HasSubstr("names no model"));
}

TEST(RunFile, EndlessKeysAreRefused) {
  std::string key = "a";
  for (int depth = 0; depth < 100000; ++depth)
    key += "." + std::string(depth % 2 == 0 ? "a" : "','");
  EXPECT_THAT(refusal([&] { (void)parse_run_file(key + " = 1", "a.toml"); }),
              HasSubstr("too deeply"));
}

TEST(RunFile, NoStringHidesAnEndlessKeyAndNoneIsTakenForOne) {
  std::string dots;
  for (int depth = 0; depth < 200000; ++depth) dots += ".a";
  for (const std::string text : {R"('''it's''')", R"("""a"b""")", R"("""a\"""b""")", "'''a''''",
                                 R"("\"")", R"('\')", "'''\n#'''", "''", "'#'"}) {
    const std::string file =
        std::string("x={k=").append(text).append(",a").append(dots).append("=1}");
    EXPECT_THAT(refusal([&] { (void)parse_run_file(file, "a.toml"); }), HasSubstr("too deeply"))
        << text;
  }
  EXPECT_EQ(parse_run_file("model = '''it's\n" + dots + "''' # " + dots, "a.toml").model,
            "it's\n" + dots);
}

TEST(RunFile, AListOfMillionsIsRefusedBeforeItIsBuilt) {
  std::string text = "model = 'counter'\nsweep.vary.rate = [";
  for (int value = 0; value < 5'000'000; ++value) text += "1,";
  EXPECT_THAT(refusal([&] { (void)parse_run_file(text + "]", "a.toml"); }),
              HasSubstr("line 2: the file has too many"));
}

TEST(RunFile, AnyBytesInAPathComeBack) {
  std::mt19937 random(5);
  const std::array pieces{"a",  "\xC3\xA9", "\xE9", "\xEE\xBE\x80", "\xED\xA0\x80", "\xE0\x80\x80",
                          "\"", "\xFF",     "\n"};
  for (int trial = 0; trial < 300; ++trial) {
    std::string name = "/absent/";
    for (int piece = 0; piece < 3; ++piece) name += pieces.at(random() % pieces.size());
    const RunSpec spec{
        .model = "counter", .inputs = {{"count", name}}, .record = {.sha256 = {{name, "0"}}}};
    const RunSpec back = parse_run_file(format_run_file(spec, test_model().descriptor()), "a.toml");
    ASSERT_EQ(back.inputs, spec.inputs);
    ASSERT_EQ(back.record.sha256, spec.record.sha256);
  }
}

TEST(RunFile, ARecordKeepsGivenValuesApartFromDefaults) {
  const ModelDescriptor& model = test_model().descriptor();
  const Values values = resolve_values(model, "", settings_from({"rate=1", "limit=3"}));
  const std::string text = format_run_file(resolved_spec({}, model, values), model);
  EXPECT_THAT(text, AllOf(HasSubstr("\ngain = 0.1\n"), HasSubstr("\nsteps = 10\n")));
  EXPECT_EQ(make_setup(model, parse_run_file(text, "run.toml")).values, values);

  ModelDescriptor later = model;
  later.parameters[3].default_value.real = 0.9;
  EXPECT_EQ(make_setup(later, parse_run_file(text, "run.toml")).values[3].real, 0.1);
}

}  // namespace
}  // namespace tessera::host
