// The sandpile of Bak, Tang and Wiesenfeld, Phys. Rev. Lett. 59, 381 (1987).
#include <tessera/stencil.hpp>

struct Sandpile {
  struct Cell {
    int grains;
    int dropped;  // here, in the last step
  };
  static constexpr tessera::Features features{.reads_totals = true};

  TESSERA_RULE static bool topples(Cell cell) { return cell.grains >= 4; }

  // A cell of four grains gives one to each neighbour. When all is quiet, one is dropped anywhere.
  TESSERA_RULE Cell update(auto cells) const {
    tessera::Random place = cells.random_at(0, 0, 1);
    const int x = static_cast<int>(place.below(cells.width));
    const int y = static_cast<int>(place.below(cells.height));
    const int dropped = (cells.total("toppling") == 0) & (cells.x == x) & (cells.y == y);
    const Cell here = cells.centre();
    return {here.grains - 4 * topples(here) + cells.sum4(topples) + dropped, dropped};
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    return {1 + static_cast<int>(site.random().below(3)), 0};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const {
    totals.mean("height", cell.grains);
    totals.tally("toppling", topples(cell));
    totals.tally("dropped", cell.dropped != 0);
  }

  static void describe(tessera::Describe<Sandpile>& model) {
    model.name("sandpile", "Grains dropped one by one set off avalanches of every size");
    model.default_steps(100000);
    model.default_size(64, 64);
    model.boundaries({tessera::Boundary::closed});
    model.field(&Cell::grains, "grains").palette("magma").range(0, 4).show_peaks();
    model.observable("height", "Grains on a cell, on average");
    model.observable("toppling", "Cells that topple in the next step");
    const auto so_far = [&model](const char* name, const char* help, const char* tally) {
      model
          .observable(
              name, help,
              [tally](const Sandpile&, const tessera::Tally& totals) { return totals.ever(tally); })
          .integer = true;
    };
    so_far("dropped", "Grains dropped so far", "dropped");
    so_far("topplings", "Topplings so far", "toppling");
    std::vector<double> edges = {1};
    while (edges.size() <= 30) edges.push_back(2 * edges.back());
    model.bursts("avalanches", "Avalanches by their number of topplings", "toppling", edges);
    model.benchmark({"64", TESSERA_BACKEND_CPU, {}, 1000, 20000});
    model.benchmark({"1024", TESSERA_BACKEND_CUDA, {{"size", "1024"}}, 100, 2000});
  }
};

TESSERA_LATTICE_MODEL(Sandpile)
