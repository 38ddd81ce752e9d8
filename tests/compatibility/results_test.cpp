// What a release wrote must open in every later version, and give the same bits.
#include <gmock/gmock.h>

#include <numeric>

#include "host/formats/hdf5/hdf5.hpp"
#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

class FrozenFiles : public testing::Test {
 protected:
  explicit FrozenFiles(const std::string& release)
      : frozen_(build_folder() / ("bin/results_" + release)) {
    copy(frozen_, folder_.path(), std::filesystem::copy_options::recursive);
  }

  std::string succeed(const std::vector<std::string>& arguments) {
    const host::ProcessResult result = run_tessera(arguments, folder_.path());
    EXPECT_TRUE(result.succeeded()) << result.errors;
    EXPECT_THAT(result.errors, testing::Not(testing::HasSubstr("version")));
    return result.output;
  }

  [[nodiscard]] static std::string hash_in(const std::string& text) {
    const size_t key = text.find("state_hash");
    return text.substr(text.find_first_of("0123456789abcdef", text.find_first_of("=:", key)), 16);
  }

  [[nodiscard]] std::string frozen(const std::string& name) const {
    return file_contents(frozen_ / name);
  }
  [[nodiscard]] std::string written(const std::string& name) const {
    return file_contents(folder_ / name);
  }

  /// Each field's frames, by name.
  [[nodiscard]] static auto fields_in(const std::filesystem::path& folder) {
    std::map<std::string, std::vector<uint64_t>> fields;
    const auto file = host::hdf5::File::open(folder / "fields.h5");
    for (const std::string& name : file.dataset_names()) {
      const host::hdf5::Dataset dataset = file.dataset(name);
      const host::hdf5::Shape shape = dataset.shape();
      std::vector<uint64_t>& bits = fields[name];
      bits.resize(std::reduce(shape.begin(), shape.end(), uint64_t{1}, std::multiplies()));
      dataset.read(host::hdf5::Shape(shape.size()), shape, TESSERA_ELEMENT_F64, bits.data());
    }
    return fields;
  }

  /// Those of a frozen folder, which has at least one.
  [[nodiscard]] std::vector<std::string> tables_in(const std::string& folder) const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(frozen_ / folder))
      if (entry.path().extension() == ".csv") names.push_back(entry.path().filename());
    EXPECT_FALSE(names.empty());
    return names;
  }

  void expect_frozen_tables(const std::string& folder, const std::string& as_in) const {
    for (const std::string& name : tables_in(as_in))
      EXPECT_EQ(file_contents(folder_ / folder / name), file_contents(frozen_ / as_in / name))
          << name;
  }

  const std::filesystem::path frozen_;
  const TempFolder folder_;
};

struct Stored {
  std::string release;
  std::string name;
};

class FrozenCase : public FrozenFiles, public testing::WithParamInterface<Stored> {
 protected:
  FrozenCase() : FrozenFiles(GetParam().release) {}
};

std::string name_of(const testing::TestParamInfo<Stored>& stored) {
  std::string name = stored.param.release + "_" + stored.param.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

// Each is the folder of a run of fewer than 20 steps, without its pictures.
const std::vector<Stored> frozen_runs{
    {"1_0", "epidemic"},    {"1_0", "fire"},
    {"1_0", "gray-scott"},  {"1_0", "laser"},
    {"1_0", "percolation"}, {"1_0", "wildfire"},
    {"1_1", "cubic"},       {"1_1", "edited"},  // `earlier` parts
    {"1_1", "flow"},        {"1_1", "honeycomb"},
    {"1_1", "language"},  // with triggers, a table of changes, and an input that has moved
    {"1_1", "line"},      // in doubles
    {"1_1", "blurred"},   // by convolutions of each symmetry
    {"1_1", "traced"},      {"1_1", "volume"},  // in doubles
};

class FrozenRun : public FrozenCase {};
INSTANTIATE_TEST_SUITE_P(Of, FrozenRun, testing::ValuesIn(frozen_runs), name_of);

TEST_P(FrozenRun, ItsRecordRunsToTheSameBits) {
  const std::string& run = GetParam().name;
  EXPECT_EQ(hash_in(succeed({"run", run + "/run.toml", "--out", "again", "--json"})),
            hash_in(frozen(run + "/run.toml")));
  expect_frozen_tables("again", run);
  const auto fields = fields_in(frozen_ / run);
  EXPECT_GT(fields.size(), 1U);
  EXPECT_THAT(fields_in(folder_ / "again"), testing::IsSupersetOf(fields));
}

TEST_P(FrozenRun, ItsCheckpointGoesOnAsAnUnbrokenRun) {
  const std::string& run = GetParam().name;
  const std::string unbroken =
      succeed({"run", run + "/run.toml", "--steps", "20", "--out", "unbroken", "--json"});
  EXPECT_NE(hash_in(unbroken), hash_in(frozen(run + "/run.toml")));
  EXPECT_EQ(hash_in(succeed({"resume", run, "--steps", "20", "--json"})), hash_in(unbroken));
  EXPECT_EQ(written(run + "/series.csv"), written("unbroken/series.csv"));
  EXPECT_EQ(fields_in(folder_ / run), fields_in(folder_ / "unbroken"));
}

// The name is that of the run file from which the folder `sweep` was made.
class FrozenSweep : public FrozenCase {};
INSTANTIATE_TEST_SUITE_P(Of, FrozenSweep,
                         testing::Values(Stored{"1_0", "steered"}, Stored{"1_1", "study"}),
                         name_of);

TEST_P(FrozenSweep, IsRebuiltFromItsJournal) {
  for (const std::string& table : tables_in("sweep")) remove(folder_ / "sweep" / table);
  const size_t runs = std::ranges::count(frozen("sweep/runs.csv"), '\n') - 1;
  EXPECT_THAT(succeed({"sweep", GetParam().name + ".toml", "--out", "sweep", "--json"}),
              testing::HasSubstr(R"("done_before":)" + std::to_string(runs) + R"(,"done_now":0)"));
  expect_frozen_tables("sweep", "sweep");
}

TEST_P(FrozenSweep, GoesOnFromAJournalThatWasCutShort) {
  const std::filesystem::path journal = folder_ / "sweep/sweep.journal";
  resize_file(journal, file_size(journal) - 10);
  EXPECT_THAT(succeed({"sweep", GetParam().name + ".toml", "--out", "sweep", "--json"}),
              testing::HasSubstr(R"("done_now":1,)"));
  expect_frozen_tables("sweep", "sweep");
}

class FilesOf10 : public FrozenFiles {
 protected:
  FilesOf10() : FrozenFiles("1_0") {}
};

TEST_F(FilesOf10, ANetworkGetsItsTableAndAPictureOfEachField) {
  succeed({"run", "epidemic/run.toml", "--out", "again"});
  EXPECT_EQ(written("again/nodes.csv"), frozen("epidemic/nodes.csv"));
  EXPECT_THAT(written("again/final_infected_at.png"), testing::StartsWith("\x89PNG"));
  EXPECT_NE(written("again/final_infected_at.png"), written("again/final.png"));
}

TEST_F(FilesOf10, AFolderWithoutAManifestLosesItsOwnFilesAndNoOther) {
  for (const char* name : {"fire/nodes.csv", "sweep/mean_state.h5"}) folder_.write(name, "mine");
  succeed({"resume", "fire", "--steps", "20"});
  for (const char* place : {"epidemic", "sweep"})
    succeed({"run", "steered.toml", "--out", place, "--force"});
  for (const char* name : {"fire/nodes.csv", "sweep/mean_state.h5"})
    EXPECT_EQ(written(name), "mine");
  for (const char* name : {"epidemic/nodes.csv", "sweep/runs.csv", "sweep/sweep.journal"}) {
    EXPECT_FALSE(exists(folder_ / name)) << name;
  }
}

TEST_F(FilesOf10, ARunFileMeansTheSame) {
  EXPECT_EQ(hash_in(succeed({"run", "steered.toml", "--out", "again", "--json"})),
            hash_in(frozen("fire/run.toml")));
  EXPECT_EQ(written("again/averages.csv"), frozen("fire/averages.csv"));
}

TEST_F(FilesOf10, ARecordWhoseInputNowGivesOtherBitsSaysSo) {
  std::string record = frozen("gray-scott/run.toml") + "[record.sha256]\n'map.tif' = '00'\n";
  const auto errors = [&] {
    return run_tessera({"run", folder_.write("record.toml", record)}, folder_.path()).errors;
  };
  EXPECT_THAT(errors(), testing::Not(testing::HasSubstr("1.0")));
  record.replace(record.find(hash_in(record)), 16, "0123456789abcdef");
  EXPECT_THAT(errors(), testing::HasSubstr("1.0 ended this run with state_hash 0123456789abcdef"));
}

TEST_F(FilesOf10, StoredFieldsServeAsInputs) {
  EXPECT_EQ(hash_in(succeed({"run", "gray-scott", "--input", "u=gray-scott/fields.h5", "--input",
                             "v=gray-scott/fields.h5", "--steps", "0", "--json"})),
            hash_in(frozen("gray-scott/run.toml")));
}

class FilesOf11 : public FrozenFiles {
 protected:
  FilesOf11() : FrozenFiles("1_1") {}
};

TEST_F(FilesOf11, ARunFileAndItsModelFileMeanTheSame) {
  EXPECT_EQ(hash_in(succeed({"run", "steered.toml", "--out", "again", "--json"})),
            hash_in(frozen("language/run.toml")));
  expect_frozen_tables("again", "language");
}

TEST_F(FilesOf11, TheRecordOfASweepRunsToTheSameTables) {
  succeed({"sweep", "sweep/run.toml", "--out", "again"});
  expect_frozen_tables("again", "sweep");
}

TEST_F(FilesOf11, AStoredVolumeOfDoublesServesAsInput) {
  folder_.write("still.toml", R"([model]
dimensions = 3
precision = "double"
equations = "du/dt = 0; dv/dt = 0")");
  succeed({"run", "still.toml", "--input", "u=volume/fields.h5", "--steps", "0", "--out", "again"});
  EXPECT_EQ(fields_in(folder_ / "again").at("u"), fields_in(frozen_ / "volume").at("u"));
}

TEST_F(FilesOf11, ARunThatPythonPaintedAndWroteToGoesOn) {
  const std::string from_its_fields =
      succeed({"run", "gray-scott", "--input", "u=written/fields.h5", "--input",
               "v=written/fields.h5", "--steps", "8", "--json"});
  EXPECT_EQ(hash_in(succeed({"resume", "written", "--steps", "20", "--json"})),
            hash_in(from_its_fields));
}

TEST_F(FilesOf11, AKilledRunGoesOnWithItsHiddenSeriesAndFrames) {
  EXPECT_EQ(host::hdf5::File::open(folder_ / "killed/checkpoint.h5").integer_attribute("format"),
            2U);
  succeed({"run", "long.toml", "--steps", "700", "--frames", "300", "--out", "unbroken"});
  succeed({"resume", "killed", "--steps", "700", "--checkpoint-every", "700"});
  EXPECT_TRUE(written("killed/series.csv") == written("unbroken/series.csv"));
  EXPECT_EQ(fields_in(folder_ / "killed"), fields_in(folder_ / "unbroken"));
}

TEST_F(FilesOf11, ADivergedRunFailsAgainAndKeepsItsCheckpoint) {
  EXPECT_EQ(run_tessera({"run", "diverged/run.toml", "--out", "again"}, folder_.path()).exit_status,
            1);
  expect_frozen_tables("again", "diverged");
  EXPECT_EQ(hash_in(succeed({"resume", "diverged", "--steps", "6", "--json"})),
            hash_in(succeed({"run", "again/run.toml", "--steps", "6", "--json"})));
}

}  // namespace
}  // namespace tessera::test
