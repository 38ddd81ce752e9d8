// Each mistake is made in the lattice template, and must get a short error in our words.
#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

struct Mistake {
  std::string name;
  std::string right;
  std::string wrong;
  std::string words;
};

Mistake added(const std::string& name, const std::string& member, const std::string& words) {
  return {name, "float diffusivity", member + " float diffusivity", words};
}

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class RuleMistake : public testing::TestWithParam<Mistake> {};

TEST_P(RuleMistake, GetsOneShortError) {
  const std::filesystem::path sources = TESSERA_SOURCES;
  if (!exists(sources)) GTEST_SKIP() << "the sources are not here";
  const TempFolder folder;
  ASSERT_TRUE(run_tessera({"new", "heat"}, folder.path()).succeeded());
  std::string source = file_contents(folder / "heat/heat.cpp");
  const Mistake& mistake = GetParam();
  source.replace(source.find(mistake.right), mistake.right.size(), mistake.wrong);

  const host::ProcessResult result =
      host::run_process({{TESSERA_COMPILER, "-std=c++20", "-fsyntax-only", "-Wno-psabi", "-I",
                          sources / "sdk/include", "-I", sources / "plugin_api/include",
                          folder.write("wrong.cpp", source)},
                         {},
                         {"LC_ALL=C"}},
                        host::Seconds(500));
  EXPECT_THAT(result.errors, testing::HasSubstr(mistake.words));
  EXPECT_EQ(occurrences(result.errors, "error:"), 1U) << result.errors;
  EXPECT_LE(occurrences(result.errors, "\n"), 25U) << result.errors;
}

std::string name_of_mistake(const testing::TestParamInfo<Mistake>& mistake) {
  return mistake.param.name;
}

INSTANTIATE_TEST_SUITE_P(
    Common, RuleMistake,
    testing::Values(Mistake{"bool_in_cell", "float temperature", "double heat; bool temperature",
                            "Tessera: every member of Cell must be a float, a double"},
                    Mistake{"update_not_const", "(auto cells) const", "(auto cells)",
                            "Tessera: the rule needs `TESSERA_RULE Cell update(auto cells) const`"},
                    added("string_member", "std::string label;", "no std::string"),
                    added("finished_not_const", "bool finished(const tessera::Tally&);",
                          "Tessera: write `bool finished")),
    name_of_mistake);

// Each takes a compiler some seconds, so the rest wait for the full suite.
INSTANTIATE_TEST_SUITE_P(
    SlowRarer, RuleMistake,
    testing::Values(
        Mistake{"no_start", "Cell start", "Cell begin",
                "Tessera: the rule needs `TESSERA_RULE Cell start"},
        Mistake{"describe_not_static", "static void describe", "void describe",
                "Tessera: the rule needs `static void describe"},
        Mistake{"parameter_as_field", "field(&Cell::temperature", "field(&Heat::diffusivity",
                "Tessera: a field is a member of Cell"},
        Mistake{"field_as_parameter", "parameter(&Heat::diffusivity",
                "parameter(&Cell::temperature", "Tessera: a parameter is a member of the model"},
        added("huge_member", "float table[4096];", "at most 3 KiB"),
        added("measure_not_const", "void measure(Cell, auto&) {}",
              "Tessera: write `TESSERA_RULE void measure"),
        added("configure_without_host", "void configure() {}", "Tessera: write `void configure"),
        added("prepare_without_grid", "void prepare() {}", "Tessera: write `void prepare"),
        added("fits_not_const", "bool fits();", "Tessera: write `bool fits() const`"),
        added("half_a_shortcut", "bool shortcut() const;", "go together")),
    name_of_mistake);

}  // namespace
}  // namespace tessera::test
