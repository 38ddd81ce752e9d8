#include <gmock/gmock.h>

#include "tests/sdk/authoring/newcomer.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// A build that was copied to another machine has neither its sources nor its templates.
class New : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TESSERA_SOURCES)) GTEST_SKIP() << "the sources are not here";
  }

  host::ProcessResult make(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "new");
    return run_tessera(arguments, folder_.path());
  }

  TempFolder folder_;
};

TEST_F(New, ThePrintedCommandsWorkFromABuildTree) {
  const Newcomer newcomer;
  EXPECT_THAT(newcomer.follow_new(tessera_program(), "Zoë's models/2-fast", "c"),
              HasSubstr(" 0 failed"));
  EXPECT_THAT(newcomer.run({tessera_program(), "list"}), HasSubstr("2-fast"));
}

TEST_F(New, TheWindowIsOfferedOnlyWhereThereIsOne) {
  create_directory(folder_ / "bin");
  copy_file(tessera_program(), folder_ / "bin/tessera");
  create_directory_symlink(build_folder() / "share", folder_ / "share");
  const auto advice = [&](const std::string& name, const std::string& kind) {
    return Newcomer().run({folder_ / "bin/tessera", "new", name, "--template", kind});
  };
  EXPECT_THAT(advice("pond", "equations"), testing::EndsWith(" run pond.toml\n"));
  EXPECT_THAT(advice("pond", "c"), testing::EndsWith(" run pond\n"));
  folder_.write("bin/tessera-gui", "");
  EXPECT_THAT(advice("pond", "equations"), testing::EndsWith(" gui pond.toml\n"));
  EXPECT_THAT(advice("pond", "c"), HasSubstr("the window's list"));
}

TEST_F(New, NamesBecomeTypes) {
  for (const auto& [name, type] : {std::pair<std::string, std::string>{"my-model", "MyModel"},
                                   {"2fast", "Model2fast"},
                                   {"cell", "ModelCell"},
                                   {"EOF", "Eof"},
                                   {"class", "Class"}}) {
    ASSERT_EQ(make({name}).exit_status, 0);
    const std::string source = file_contents(folder_ / name / (name + ".cpp"));
    EXPECT_THAT(source, HasSubstr("TESSERA_LATTICE_MODEL(" + type + ")"));
    EXPECT_THAT(source, HasSubstr("model.name(\"" + name + "\""));
  }
}

TEST_F(New, EveryBlankIsFilled) {
  for (const std::string kind : {"lattice", "volume", "network", "c"}) {
    ASSERT_EQ(make({kind + "/", "--template", kind}).exit_status, 0);
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / kind)) {
      EXPECT_THAT(file_contents(entry), Not(testing::ContainsRegex("@[A-Z]+@"))) << entry;
      ++files;
    }
    EXPECT_EQ(files, 4);
  }
}

TEST_F(New, TheTemplatesOfRulesAreShortAndHaveNoCuda) {
  for (const std::string kind : {"lattice", "volume"}) {
    ASSERT_EQ(make({kind, "--template", kind}).exit_status, 0);
    const std::string source = file_contents(folder_ / kind / (kind + ".cpp"));
    EXPECT_LE(std::count(source.begin(), source.end(), '\n'), 40);
    EXPECT_THAT(source, Not(testing::ContainsRegex("[Cc][Uu][Dd][Aa]|__device__|thread")));
  }
}

TEST_F(New, UnusableNamesAreRefused) {
  for (const char* name : {"", ".", "..", "two words", "a=b", "_x", "é", "a;b", "all", "install"}) {
    EXPECT_EQ(make({name}).exit_status, 2) << name;
  }
  EXPECT_THAT(make({"two words"}).errors, HasSubstr("as in my-model"));
  EXPECT_THAT(make({"x", "--template", "latice"}).errors, HasSubstr("did you mean 'lattice'"));
  EXPECT_TRUE(is_empty(folder_.path()));
}

TEST_F(New, NothingIsOverwritten) {
  folder_.write("taken/taken.cpp", "mine");
  folder_.write("file", "mine");
  std::filesystem::create_symlink("nowhere", folder_ / "link");
  for (const char* name : {"taken", "file", "link"}) {
    const host::ProcessResult result = make({name});
    EXPECT_EQ(result.exit_status, 2);
    EXPECT_THAT(result.errors, HasSubstr("exists already"));
  }
  EXPECT_EQ(make({"file/below"}).exit_status, 2);
  EXPECT_EQ(file_contents(folder_ / "taken/taken.cpp"), "mine");
  EXPECT_EQ(file_contents(folder_ / "file"), "mine");
}

}  // namespace
}  // namespace tessera::test
