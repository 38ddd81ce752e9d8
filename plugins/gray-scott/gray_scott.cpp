// The Gray-Scott reaction, with the parameters of Pearson, Science 261, 189 (1993).
#include "tessera/lattice.hpp"
#include "tessera/model/usage.hpp"

#include "workloads.hpp"

namespace {

struct GrayScott {
  struct Cell {
    float u, v;
  };
  enum class Start { square, scattered };

  double feed = 0.0545;
  double kill = 0.062;
  double du = 2e-5;
  double dv = 1e-5;
  double dx = 2.5 / 256;
  double dt = 1;
  Start pattern = Start::square;

  // u' = u + dt (du lap(u) - u v^2 + feed (1 - u))
  // v' = v + dt (dv lap(v) + u v^2 - (feed + kill) v)
  // with the terms in the centre cell collected, which takes 13 operations instead of 19.
  TESSERA_RULE Cell update(auto cells) const {
    using tessera::fma;
    const auto [u, v] = cells.centre();
    const float v_dt = v * step.dt;
    return {fma(step.u_in, cells.sum4(&Cell::u), fma(u, fma(-v_dt, v, step.u_stays), step.fed)),
            fma(step.v_in, cells.sum4(&Cell::v), v * fma(u, v_dt, step.v_stays))};
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    const bool central = in_square(site.x, site.width / 2 - kSide / 2) &&
                         in_square(site.y, site.height / 2 - kSide / 2);
    const bool seeded = central || (pattern == Start::scattered && in_scattered_square(site));
    if (!seeded) return {1, 0};
    return {0.5F * site.random().uniform(0.99F, 1.01F),
            0.25F * site.random().uniform(0.99F, 1.01F)};
  }

  TESSERA_RULE void measure(Cell cell, auto& totals) const {
    totals.mean("mean_u", cell.u);
    totals.mean("mean_v", cell.v);
    totals.minimum("min_v", cell.v);
    totals.maximum("max_v", cell.v);
  }

  void configure(const tessera::Host& host) {
    const double limit = dx * dx / (4 * tessera::max(du, dv));
    if (dt > limit) {
      throw tessera::invalid("dt = ", dt,
                             " is unstable: it must be at most dx^2 / (4 max(du, dv)) = ", limit);
    }
    if (dt > 0.9 * limit) {
      host.warn(tessera::text("dt = ", dt, " is near the stability limit ", limit,
                              "; patterns may die or diverge"));
    }
    const double u_in = on_float_grid(dt * du / (dx * dx));
    const double v_in = on_float_grid(dt * dv / (dx * dx));
    const double fed = on_float_grid(dt * feed);
    const auto narrow = [](double value) { return static_cast<float>(value); };
    step = {narrow(dt),
            narrow(fed),
            narrow(u_in),
            narrow(v_in),
            narrow(1 - 4 * u_in - fed),
            narrow(1 - 4 * v_in - dt * (feed + kill))};
  }

  static void describe(tessera::Describe<GrayScott>& model);

  /// One step's coefficients.
  struct {
    float dt, fed, u_in, v_in, u_stays, v_stays;
  } step{};

 private:
  static constexpr int kSide = 20;
  static constexpr int kSpacing = 64;

  /// Sums of such numbers are exact, so diffusion loses nothing and (1, 0) stays exactly at rest.
  static double on_float_grid(double value) { return std::round(value * 0x1p24) * 0x1p-24; }

  TESSERA_RULE static bool in_square(int index, int first) {
    return index >= first && index < first + kSide;
  }

  /// Each block of the grid holds one square, at a random place.
  TESSERA_RULE static bool in_scattered_square(const tessera::Site& site) {
    tessera::Random place = site.random_at(site.x / kSpacing, site.y / kSpacing, 1);
    const auto left = static_cast<int>(place.below(kSpacing - kSide));
    const auto top = static_cast<int>(place.below(kSpacing - kSide));
    return in_square(site.x % kSpacing, left) && in_square(site.y % kSpacing, top);
  }
};

constexpr const char* kAbout =
    "The chemical v makes more of itself from u, which is fed in, and is itself taken away. "
    "It spreads more slowly than u, so that patches of it starve in the middle and divide.\n\n"
    "  u' = u + dt (du lap(u) - u v^2 + feed (1 - u))\n"
    "  v' = v + dt (dv lap(v) + u v^2 - (feed + kill) v)\n\n"
    "Things to try: raise kill by 0.002 at a time, and stripes break into spots. Paint v "
    "into an empty place, or wipe a pattern out and watch it heal.\n\n"
    "J. E. Pearson, Complex patterns in a simple system, Science 261, 189 (1993).";

void GrayScott::describe(tessera::Describe<GrayScott>& model) {
  using tessera::Boundary;
  model.name("gray-scott", "Two chemicals that react and diffuse into spots, stripes and waves");
  model.about(kAbout);
  model.default_steps(10000);
  tessera::describe_usage([](tessera::Usage& run) {
    if (run.has_input("u") && run.has_input("v")) run.unused({"start"}, "inputs give u and v");
    run.ends(false);
  });
  model.boundaries({Boundary::periodic, Boundary::fixed, Boundary::no_flux});

  model.group("Reaction");
  model.parameter(&GrayScott::feed, "feed", "Rate at which u is fed, and both are drained")
      .range(0, 0.3)
      .live();
  model.parameter(&GrayScott::kill, "kill", "Further rate at which v is removed")
      .range(0, 0.15)
      .live();
  model.parameter(&GrayScott::pattern, "start", "One central square of v, or many")
      .choices({"square", "scattered"});
  model.group("Diffusion");
  model.parameter(&GrayScott::du, "du", "Diffusivity of u").range(0, 1000).logarithmic().live();
  model.parameter(&GrayScott::dv, "dv", "Diffusivity of v").range(0, 1000).logarithmic().live();
  model.parameter(&GrayScott::dx, "dx", "Side of a cell").range(1e-6, 1000).logarithmic().live();
  model.parameter(&GrayScott::dt, "dt", "Time step; at most dx^2 / (4 max(du, dv))")
      .range(1e-4, 100)
      .logarithmic()
      .live();

  model.field(&Cell::u, "u", "The chemical that is fed").palette("viridis").range(0, 1);
  model.field(&Cell::v, "v", "The chemical that feeds on it")
      .palette("inferno")
      .range(0, 0.5)
      .shown();
  model.observable("mean_u", "u, averaged over the grid");
  model.observable("mean_v", "v, averaged over the grid");
  model.observable("min_v", "The smallest v");
  model.observable("max_v", "The largest v");

  const auto preset = [&model](const char* name, const char* help, const char* feed_rate,
                               const char* kill_rate) {
    model.preset(name, help, {{"feed", feed_rate}, {"kill", kill_rate}});
  };
  model.preset("showcase", "Coral grows from many seeds at once", {{"start", "scattered"}});
  preset("wavelets", "Travelling wave fragments that never settle", "0.010", "0.047");
  preset("chaos", "Spatiotemporal chaos", "0.026", "0.051");
  preset("holes", "A sheet of v, pierced by holes", "0.030", "0.055");
  preset("spots", "Spots that divide until they fill the plane", "0.026", "0.061");
  preset("labyrinth", "Winding stripes", "0.040", "0.060");
  preset("coral", "A front that branches as it grows", "0.0545", "0.062");
  preset("mitosis", "Spots that divide like cells", "0.0367", "0.0649");
  model.preset("worms", "Stripes that grow at their ends",
               {{"feed", "0.046"}, {"kill", "0.065"}, {"start", "scattered"}});

  for (const tessera::Benchmark& workload : gray_scott::workloads()) model.benchmark(workload);
}

}  // namespace

TESSERA_LATTICE_MODEL(GrayScott)
