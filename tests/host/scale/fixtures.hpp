#pragma once

#include <fmt/format.h>

#include <random>

#include "host/formats/text/table.hpp"
#include "host/formats/text/words.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Words words_of(const std::string& line) { return split_list(line, ' '); }

inline const LoadedModel& stir_model() {
  static const LoadedModel model = load_unprobed(test::test_plugin_file("stir")).front();
  return model;
}

inline std::vector<double> column_of(const Table& table, const std::string& name) {
  const size_t columns = table.columns.size();
  size_t cell = std::find(table.columns.begin(), table.columns.end(), name) - table.columns.begin();
  EXPECT_LT(cell, columns) << "no column " << name;
  std::vector<double> values;
  for (; cell < table.numbers.size(); cell += columns) values.push_back(table.numbers[cell]);
  return values;
}

class ScaleTest : public CommandTest {
 protected:
  ScaleTest() {
    add_plugin("stir");
    environment_.emplace_back("PATH=/nonexistent");  // without gnuplot, runs take a tenth as long
  }

  [[nodiscard]] static bool has_mpi() {
    return find_program("mpirun") && exists(test::build_folder() / "lib/tessera/mpi.module");
  }

  /// Ranks on this machine alone, which talk through shared memory and share its cores politely.
  [[nodiscard]] Command on_ranks(int ranks, const Words& words) const {
    Command made = command(words);
    made.arguments = Words{find_program("mpirun").value_or("mpirun"), "-n", std::to_string(ranks)} +
                     words_of(
                         "--allow-run-as-root --oversubscribe --bind-to none --mca plm isolated "
                         "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "
                         "--mca mpi_yield_when_idle 1") +
                     made.arguments;
    return made;
  }

  /// Of a job that must succeed, and print one object.
  [[nodiscard]] Json json_on_ranks(int ranks, const Words& words) const {
    const ProcessResult result =
        run_process(on_ranks(ranks, words + Words{"--json"}), Seconds(300));
    EXPECT_EQ(result.exit_status, 0) << result.errors;
    return Json::parse(result.output);
  }

  void expect_same_files(const std::string& first, const std::string& second,
                         const Words& names) const {
    for (const std::string& name : names) {
      EXPECT_TRUE(file_contents(folder_ / first / name) == file_contents(folder_ / second / name))
          << name << " differs between " << first << " and " << second;
    }
  }

  static void expect_same_outcome(const Json& first, const Json& second) {
    for (const char* key : {"steps", "state_hash", "observables", "averages", "finished"}) {
      EXPECT_EQ(first.value(key, Json()), second.value(key, Json())) << key;
    }
  }

  void wait_for_file(const std::filesystem::path& name, uint64_t bytes = 1) const {
    std::error_code missing;
    for (const Stopwatch watch; watch.seconds() < 120;) {
      if (file_size(folder_ / name, missing) >= bytes && !missing) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    ADD_FAILURE() << name << " did not appear";
  }
};

/// A real model, as a run file with a timed change, on a back end.
struct ModelCase {
  std::string name;
  std::string run_file;
  std::string memory_limit;  ///< gives several slices; empty for a model without bands
  std::string backend;
};

inline void PrintTo(const ModelCase& value, std::ostream* stream) { *stream << value.name; }

/// The heights are prime, so that neither slices nor ranks divide them.
inline std::vector<ModelCase> model_cases(bool lattices_only) {
  const auto file = [](const char* model, const char* parameters, const char* change) {
    return fmt::format(
        "model = '{}'\nsteps = 70\nseed = 5\nparameters = {{ {} }}\n"
        "change = [{{ step = 21, {} }}]\n",
        model, parameters, change);
  };
  std::vector<ModelCase> models{
      {"fire",
       file("fire", "width = 700, height = 211, density = 0.65, fires = 9",
            "set = { lightning = 0.001 }, paint = { field = 'state', x = 5, y = 60, to_x = 90, "
            "to_y = 150, radius = 2, value = 'fire' }"),
       "48K"},
      {"fire_closed_and_finishing",
       file("fire", "width = 700, height = 211, density = 0.3, boundary = 'closed'",
            "set = { growth = 0 }"),
       "48K"},
      {"gray_scott",
       file("gray-scott", "width = 130, height = 211, start = 'scattered'",
            "set = { feed = 0.04 }"),
       "256K"},
      {"gray_scott_no_flux",
       file("gray-scott", "width = 67, height = 101, boundary = 'no-flux'",
            "paint = { field = 'v', x = 3, y = 0, to_x = 9, to_y = 100, value = 0.4 }"),
       "64K"},
      {"laser",
       file("laser", "width = 300, height = 211, pump = 0.05, noise = 0.01",
            "set = { pump = 0.1 }"),
       "160K"}};
  if (!lattices_only) {
    models.push_back({"percolation", file("percolation", "size = 20, samples = 3", "set = {}")});
    models.push_back({"epidemic", file("epidemic", "nodes = 3000, scheme = 'sis'",
                                       "set = { p_infect = 0.05 }")});
  }
  std::vector<ModelCase> cases;
  for (const char* backend : {"cpu", "cuda"}) {
    for (const ModelCase& model : models) {
      cases.push_back({model.name + "_" + backend, model.run_file, model.memory_limit, backend});
    }
  }
  return cases;
}

/// The case is in model.toml.
class ModelCaseTest : public ScaleTest, public testing::WithParamInterface<ModelCase> {
 protected:
  void SetUp() override {
    if (GetParam().backend == "cuda") TESSERA_NEEDS_GPU();
    folder_.write("model.toml", GetParam().run_file);
  }

  [[nodiscard]] static Words backend() { return {"--backend", GetParam().backend}; }
  [[nodiscard]] static Words sliced() {
    if (GetParam().memory_limit.empty()) return {};
    return {"--memory-limit", GetParam().memory_limit};
  }
};

/// A rule that needs more of its bands than one ghost row a step.
struct FeatureCase {
  std::string name;
  std::filesystem::path plugin;
  uint64_t ghost_rows;  ///< for one step
  Words walls;
  Backend backend;

  [[nodiscard]] LoadedModel load() const {
    for (const LoadedModel& model : load_unprobed(plugin)) {
      if (model.descriptor().name == name) return model;
    }
    throw failure("no model " + name);
  }

  /// An even height that is worth slicing, a width and a boundary.
  [[nodiscard]] Words draw_settings(std::mt19937_64& random) const {
    const auto wall = [&] { return walls[random() % walls.size()]; };
    const auto pair = [&] {
      return random() % 3 == 0 ? "periodic,periodic" : wall() + "," + wall();
    };
    std::string boundary = random() % 3 == 0 ? "periodic" : wall();
    if (name != "lenia") (boundary = pair()) += "," + pair();
    return {fmt::format("width={}", 2 + random() % 70),
            fmt::format("height={}", 2 * (3 * ghost_rows + random() % 40)), "boundary=" + boundary};
  }
};

inline void PrintTo(const FeatureCase& value, std::ostream* stream) {
  *stream << value.name.substr(0, value.name.find('-')) << "_" << to_string(value.backend);
}

inline std::vector<FeatureCase> feature_cases() {
  const std::filesystem::path features = test::test_plugin_file("feature_rules");
  const Words walls{"closed", "no-flux", "fixed"};
  std::vector<FeatureCase> cases;
  for (const Backend backend : {Backend::cpu, Backend::cuda}) {
    cases.insert(
        cases.end(),
        {{"relay", features, 5, walls + Words{"given"}, backend},
         {"herd", features, 2, walls, backend},
         {"honeycomb", features, 1, walls, backend},
         {"scramble-5", test::test_plugin_file("lattice_rules"), 5, walls, backend},
         {"lenia", test::build_folder() / "example-plugins/lenia.so", 13, walls, backend}});
  }
  return cases;
}

inline const Words run_results{"series.csv", "fields.h5", "final.png"};

}  // namespace tessera::host
