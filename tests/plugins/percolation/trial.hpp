// The built plugin, with percolation's parameters and results by their own names.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "host/formats/text/words.hpp"
#include "reference.hpp"
#include "tessera/error.hpp"
#include "tests/support/model_run.hpp"

namespace percolation::test {

namespace host = tessera::host;

inline const host::LoadedModel& model() {
  return tessera::test::load_test_model(tessera::test::plugin_file("percolation"));
}

struct Options {
  int width = 16;
  int height = width;
  int depth = width;  ///< as `size` would give it, also to a flat lattice
  Kind kind;
  double p = kind.threshold();
  int samples = 1;
  unsigned threads = 1;
  bool plain = false;
  std::uint64_t seed = 1;
  std::uint64_t replica = 0;
  std::vector<host::InputFile> inputs;
  const std::atomic<bool>* cancel = nullptr;
};

class Trial : public tessera::test::ModelRun {
 public:
  Trial(const tessera::test::Target& target, const Options& options)
      : ModelRun(model(),
                 {{"width", std::to_string(options.width)},
                  {"height", std::to_string(options.height)},
                  {"depth", std::to_string(options.depth)},
                  {"lattice", options.kind.lattice()},
                  {"boundary", options.kind.boundary()},
                  {"kind", options.kind.name()},
                  {"p", host::format_number(options.p)},
                  {"samples", std::to_string(options.samples)}},
                 {.target = target,
                  .threads = options.threads,
                  .seed = options.seed,
                  .replica = options.replica,
                  .plain = options.plain,
                  .inputs = options.inputs,
                  .cancel = options.cancel}),
        kind_(options.kind) {}

  double operator[](const std::string& observable) const { return observe(observable); }

  [[nodiscard]] std::vector<double> histogram() const {
    return simulation().reduce(true).arrays.at(0);
  }

  [[nodiscard]] std::uint64_t hash_after(std::uint64_t steps) const {
    simulation().step(steps);
    return simulation().hash();
  }

  [[nodiscard]] Picture latest_sample() const {
    const std::vector<double> cells = field(kind_.name() + "s");
    return {kind_,    width(),
            height(), {cells.begin(), cells.end()},
            "drawn",  static_cast<int>(simulation().info().depth())};
  }

 private:
  Kind kind_;
};

class OnBackend : public tessera::test::OnTarget {
 protected:
  static Trial start(const Options& options) { return {GetParam(), options}; }

  /// Options that give the picture as an input.
  Options analysing(const Picture& picture) {
    const auto file = picture.kind.cubic ? folder_.write("volume.npy", as_npy(picture))
                                         : folder_.write("picture.asc", as_grid(picture));
    // Unless the width is given as 1, an array's last axis of that length is a channel.
    return {.width = picture.kind.cubic && picture.width == 1 ? 1 : Options{}.width,
            .kind = picture.kind,
            .inputs = {{picture.kind.name() + "s", file}}};
  }

 private:
  static std::string as_npy(const Picture& picture) {
    constexpr char kHeaderBytes = 118;
    std::string header =
        tessera::text("{'descr': '|u1', 'fortran_order': False, 'shape': (", picture.depth, ", ",
                      picture.height, ", ", picture.width, ")}");
    header.resize(kHeaderBytes - 1, ' ');
    return tessera::text("\x93NUMPY\x01", '\0', kHeaderBytes, '\0', header, '\n') +
           std::string(picture.cells.begin(), picture.cells.end());
  }

  static std::string as_grid(const Picture& picture) {
    std::string text = tessera::text("ncols ", picture.width, "\nnrows ", picture.height,
                                     "\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value 9");
    for (std::size_t site = 0; site < picture.cells.size(); ++site) {
      text += site % picture.width == 0 ? '\n' : ' ';
      text += static_cast<char>('0' + picture.cells[site]);
    }
    return text;
  }

  tessera::test::TempFolder folder_;
};

}  // namespace percolation::test
