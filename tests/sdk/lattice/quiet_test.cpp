// Grids that are mostly quiet, of which the engine steps only patches, against the plain path.
#include "tests/sdk/lattice/rules.hpp"

namespace tessera::test {
namespace {

class QuietRegions : public OnTarget {
 protected:
  /// Lights a cell near a corner, and later paints another fire far from it.
  void compare(const std::string& model, const GridCase& size, const Settings& more) const {
    Settings settings = size.settings(with(more, {{"ignite", "20,11; 21,12; 22,13"}}));
    if (size.boundary.empty()) settings.erase("boundary");
    const host::LoadedModel& loaded = load_test_model(plugin_file(model));
    const ModelRun fast(loaded, settings, options({.threads = 2}));
    const ModelRun plain(loaded, settings, options({.threads = 2, .plain = true}));
    for (const ModelRun* run : {&fast, &plain}) (*run)->step(45);
    ASSERT_EQ(fast.record(37), plain.record(37));
    ASSERT_GT(fast.observe("burning"), 10);
    for (const ModelRun* run : {&fast, &plain}) {
      (*run)->write({run->field_index("state"), uint64_t(size.width / 2), 200, 2, 1, {2, 2}});
      (*run)->step(70);
    }
    ASSERT_EQ(fast->hash(), plain->hash());
    ASSERT_EQ(fast->reduce(false).scalars, plain->reduce(false).scalars);
  }

  [[nodiscard]] static bool on_gpu() { return GetParam() == "cuda"; }
};

TEST_P(QuietRegions, AFireFromOneCellIsTheSame) {
  for (const char* boundary : {"periodic", "closed"}) {
    const GridCase size{on_gpu() ? 16387 : 1507, on_gpu() ? 8300 : 700, boundary};
    compare("fire", size,
            {{"density", "0.9"}, {"ash_stays", boundary[0] == 'c' ? "true" : "false"}});
  }
}

TEST_P(QuietRegions, AWildfireIsTheSame) {
  compare("wildfire", {on_gpu() ? 2100 : 600, on_gpu() ? 2050 : 420, ""}, {});
}

TESSERA_ON_BOTH_BACKENDS(QuietRegions);

}  // namespace
}  // namespace tessera::test
