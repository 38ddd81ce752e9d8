#include <fstream>

#include "host/front/location.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

// The file that `tessera list --json` gives for a model.
std::string file_listed(const Json& list, const std::string& model) {
  for (const Json& entry : list["models"]) {
    if (entry["name"] == model) return entry["file"];
  }
  return "(not listed)";
}

class Loader : public CommandTest {
 protected:
  [[nodiscard]] std::string failure_of(const Json& list, const std::string& name) const {
    for (const Json& failure : list["failures"]) {
      if (failure["file"] == (folder_ / "mine" / name).string()) return failure["reason"];
    }
    return "(no failure)";
  }

  // With a copy of the program, which looks for plugins from its new place.
  [[nodiscard]] Json list_from(const std::string& prefix) const {
    create_directories(folder_ / prefix / "bin");
    copy_file(test::tessera_program(), folder_ / prefix / "bin/tessera");
    Command list = test::tessera_command({"list", "--json"});
    list.arguments[0] = folder_ / prefix / "bin/tessera";
    return Json::parse(run_process(list, Seconds(120)).output);
  }
};

TEST_F(Loader, BrokenFilesAreNamedAndTheOthersStillRun) {
  for (const char* fault : {"crashes", "exits", "newer_abi", "no_entry", "refuses", "unresolved"}) {
    add_plugin(std::string("load_") + fault);
  }
  folder_.write("mine/junk.so", "not a library");
  folder_.write("mine/empty.so", "");
  folder_.write("mine/cut.so", file_contents(folder_ / "mine/counter.so").substr(0, 5000));
  create_symlink(folder_ / "gone", folder_ / "mine/dangling.so");

  const Json list = json_of({"list"});
  EXPECT_THAT(failure_of(list, "load_crashes.so"),
              HasSubstr("crashed (Segmentation fault) on loading"));
  EXPECT_THAT(failure_of(list, "load_exits.so"), HasSubstr("exited with status 0 on loading"));
  EXPECT_THAT(failure_of(list, "load_newer_abi.so"), HasSubstr("built for the newer ABI"));
  EXPECT_THAT(failure_of(list, "load_no_entry.so"),
              HasSubstr("does not export tessera_plugin_entry"));
  EXPECT_THAT(failure_of(list, "load_refuses.so"), HasSubstr("two parameters share a name"));
  EXPECT_THAT(failure_of(list, "load_unresolved.so"),
              HasSubstr("undefined symbol: missing_function"));
  EXPECT_THAT(failure_of(list, "junk.so"), HasSubstr("not a shared library"));
  EXPECT_EQ(list["failures"].size(), 10);

  const ProcessResult run = tessera({"run", "counter"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("junk.so"), HasSubstr("load_crashes.so")));
}

TEST_F(Loader, AHangingFileIsNamedAndTheOthersStillRun) {
  add_plugin("load_hangs");
  environment_ = {"TESSERA_PROBE_SECONDS=3"};
  const ProcessResult run = tessera({"run", "counter"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run.errors, HasSubstr("load_hangs.so: it hangs on loading"));
}

TEST_F(Loader, AProbeIsRememberedUntilItsFileChanges) {
  const auto errors_of = [&](const std::string& model) { return tessera({"run", model}).errors; };
  environment_ = {"XDG_CACHE_HOME=" + (folder_ / "cache").string()};
  (void)errors_of("counter");
  add_plugin("load_hangs");
  environment_.emplace_back("TESSERA_PROBE_SECONDS=0.2");  // too short for the others, under load
  constexpr const char* remembered = "is not tried again until it changes";
  EXPECT_THAT(errors_of("counter"),
              AllOf(HasSubstr("hangs on loading"), Not(HasSubstr(remembered))));
  EXPECT_THAT(errors_of("counter"), HasSubstr(remembered));
  EXPECT_THAT(errors_of("load_hangs"), Not(HasSubstr(remembered)));

  environment_.pop_back();
  folder_.write("mine/load_hangs.so", file_contents(folder_ / "mine/ring.so"));
  EXPECT_THAT(errors_of("counter"),
              AllOf(HasSubstr("which hides"), Not(HasSubstr("hangs on loading"))));
  folder_.write("cache/tessera/probes.cbor", "damaged");
  EXPECT_EQ(json_of({"run", "counter"})["steps"], 10);
}

TEST_F(Loader, WhatAPluginPrintsDoesNotSpoilItsProbe) {
  environment_ = {"RING_CHATTERS=1"};
  EXPECT_EQ(file_listed(json_of({"list"}), "ring"), folder_ / "mine/ring.so");
}

TEST_F(Loader, TheFirstOfANameWinsWithANotice) {
  add_plugin("counter", "listed");
  add_plugin("counter", "data/tessera/plugins");
  environment_ = {"TESSERA_PLUGIN_PATH=" + (folder_ / "listed").string(),
                  "XDG_DATA_HOME=" + (folder_ / "data").string()};
  EXPECT_THAT(tessera({"run", "counter"}).errors,
              HasSubstr("which hides the one in " + (folder_ / "listed/counter.so").string()));
  for (const char* winner : {"mine", "listed", "data/tessera/plugins"}) {
    EXPECT_EQ(file_listed(json_of({"list"}), "counter"), folder_ / winner / "counter.so");
    remove(folder_ / winner / "counter.so");
  }
}

TEST_F(Loader, TheWorkingFolderIsNeverSearchedUnasked) {
  remove(folder_ / "mine/ring.so");
  add_plugin("ring", ".");
  add_plugin("ring", "plugins");
  add_plugin("ring", "tessera/plugins");
  environment_ = {"TESSERA_PLUGIN_PATH=:", "XDG_DATA_HOME=.", "HOME=/nonexistent"};
  EXPECT_EQ(file_listed(json_of({"list"}), "ring"), "(not listed)");
}

TEST_F(Loader, AnInstallationFindsItsOwnPlugins) {
  add_plugin("ring", "opt/lib/tessera/plugins");
  EXPECT_EQ(file_listed(list_from("opt"), "ring"), folder_ / "opt/lib/tessera/plugins/ring.so");
}

TEST_F(Loader, ABuildFindsAFileDroppedIntoItsCheckout) {
  add_plugin("counter", "build/plugins");
  add_plugin("ring", "checkout/plugins");
  folder_.write("build/CMakeCache.txt",
                "CMAKE_HOME_DIRECTORY:INTERNAL=" + (folder_ / "checkout").string() + "\n");
  const Json list = list_from("build");
  EXPECT_EQ(file_listed(list, "counter"), folder_ / "build/plugins/counter.so");
  EXPECT_EQ(file_listed(list, "ring"), folder_ / "checkout/plugins/ring.so");
}

TEST_F(Loader, CopyingOverALoadedPluginHarmsNobody) {
  const std::filesystem::path file = folder_ / "mine/counter.so";
  const Catalog catalog = make_catalog({}, probe_plugins({file}, own_installation()));
  const LoadedModel model = load_model(catalog.find("counter"), own_installation());
  WholeSimulation simulation(model, make_setup(model.descriptor(), {}));
  std::ofstream(file, std::ios::binary) << file_contents(test::test_plugin_file("ring"));

  simulation.step(2);
  EXPECT_EQ(simulation.reduce(false).scalars[0], 2 * 24);
  EXPECT_EQ(load_unprobed(file).front().descriptor().name, "ring");
}

TEST_F(Loader, AFileThatChangedSinceItsProbeIsProbedAgain) {
  const Catalog catalog =
      make_catalog({}, probe_plugins({folder_ / "mine/ring.so"}, own_installation()));
  folder_.write("mine/ring.so", file_contents(test::test_plugin_file("load_crashes")));
  EXPECT_THAT(refusal([&] { (void)load_model(catalog.find("ring"), own_installation()); },
                      Error::Kind::failure),
              AllOf(HasSubstr("ring.so"), HasSubstr("crashed")));
}

}  // namespace
}  // namespace tessera::host
