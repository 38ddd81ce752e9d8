// The D2Q9 lattice Boltzmann fluid of Qian, d'Humières and Lallemand, Europhys. Lett. 17, 479
// (1992).
#include "tessera/model/usage.hpp"
#include "tessera/stencil.hpp"

namespace {

// The nine velocities, their weights, and the opposite of each.
TESSERA_TABLE int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
TESSERA_TABLE int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
TESSERA_TABLE float w[9] = {4.F / 9,  1.F / 9,  1.F / 9,  1.F / 9, 1.F / 9,
                            1.F / 36, 1.F / 36, 1.F / 36, 1.F / 36};
TESSERA_TABLE int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

struct Flow {
  struct Cell {
    float f[9];
    int wall;
  };
  struct Derived {
    float vorticity, speed, ux, uy, density;
  };
  struct Moments {
    float density, ux, uy;
  };
  enum class Scene { cylinder, channel, vortices };

  static constexpr tessera::Features features{};
  static constexpr int steps_per_pass = 4;

  Scene scene = Scene::cylinder;
  float speed = 0.1F;
  float reynolds = 100;
  float diameter = 24;
  float length = 1;  ///< in the Reynolds number
  float omega = 1;
  float force = 0;

  // f_i(x, t + 1) = f_i + omega (f_i^eq - f_i), with f_i taken from x - c_i. A wall sends it back.
  TESSERA_RULE Cell update(auto cells) const {
    Cell arrived = cells.centre();
    for (int i = 0; i < 9; ++i) arrived.f[i] = cells.at(-cx[i], -cy[i]).f[i];
    Moments here = moments(arrived);
    here.ux += force;
    const Cell settled = equilibrium(here);
    Cell next = arrived;
    for (int i = 0; i < 9; ++i) {
      const float collided = tessera::fma(omega, settled.f[i] - arrived.f[i], arrived.f[i]);
      next.f[i] = arrived.wall != 0 ? arrived.f[opposite[i]] : collided;
    }
    return next;
  }

  // f_i^eq = w_i rho (1 + 3 c_i.u + 9/2 (c_i.u)^2 - 3/2 u^2)
  TESSERA_RULE static Cell equilibrium(const Moments& m) {
    using tessera::fma;
    const float at_rest = fma(-1.5F, fma(m.ux, m.ux, m.uy * m.uy), 1.0F);
    Cell cell{};
    for (int i = 0; i < 9; ++i) {
      const float along = signed_by(cx[i], m.ux) + signed_by(cy[i], m.uy);
      cell.f[i] = w[i] * m.density * fma(along, fma(4.5F, along, 3.0F), at_rest);
    }
    return cell;
  }

  TESSERA_RULE static Moments moments(const Cell& cell) {
    Moments m{-0.0F, -0.0F, -0.0F};
    for (int i = 0; i < 9; ++i) {
      m.density += cell.f[i];
      m.ux += signed_by(cx[i], cell.f[i]);
      m.uy += signed_by(cy[i], cell.f[i]);
    }
    const float volume = 1 / m.density;
    return {m.density, m.ux * volume, m.uy * volume};
  }

  /// c times the value. A compiler drops the adding of -0, but not a product with 0.
  TESSERA_RULE static float signed_by(int c, float value) {
    return c == 0 ? -0.0F : (c < 0 ? -value : value);
  }

  /// The free stream, except where the fluid leaves: at its own velocity, and the outer pressure.
  TESSERA_RULE Cell beyond(tessera::Wall wall, Cell inside) const {
    const Moments m = moments(inside);
    return equilibrium(wall.side == tessera::Side::right ? Moments{1, m.ux, m.uy}
                                                         : Moments{1, speed, 0});
  }

  TESSERA_RULE static Moments fluid(Cell cell) {
    const Moments m = moments(cell);
    return cell.wall != 0 ? Moments{1, 0, 0} : m;
  }

  TESSERA_RULE Derived derive(auto cells) const {
    const Moments m = fluid(cells.centre());
    const float curl = cells.d_dx([](Cell cell) { return fluid(cell).uy; }) -
                       cells.d_dy([](Cell cell) { return fluid(cell).ux; });
    return {curl, tessera::sqrt(m.ux * m.ux + m.uy * m.uy), m.ux, m.uy, m.density};
  }

  TESSERA_RULE Cell start(tessera::Site site) const {
    using tessera::single::cos;
    using tessera::single::sin;
    if (scene == Scene::vortices) {
      const float x = static_cast<float>(2 * tessera::kPi) * site.x / site.width;
      const float y = static_cast<float>(2 * tessera::kPi) * site.y / site.height;
      const float across = speed * site.height / site.width;
      const float density = 1 + 0.75F * (speed * speed * cos(2 * x) + across * across * cos(2 * y));
      return equilibrium({density, speed * sin(x) * cos(y), -across * cos(x) * sin(y)});
    }
    if (scene == Scene::channel) {
      Cell cell = equilibrium({1, 0, 0});
      cell.wall = site.y == 0 || site.y == site.height - 1;
      return cell;
    }
    // A sideways push in the wake starts the shedding at once.
    const float dx = site.x - cylinder_x(site);
    const float dy = site.y - (site.height - 1) / 2.0F;
    const bool in_wake = dx > 0 && dx < 2 * diameter && tessera::abs(dy) < diameter;
    Cell cell = equilibrium({1, speed, in_wake ? speed / 2 : 0});
    cell.wall = 4 * (dx * dx + dy * dy) < diameter * diameter;
    return cell;
  }

  TESSERA_RULE static int cylinder_x(const tessera::Site& site) { return site.width / 4; }

  TESSERA_RULE void measure(Cell cell, auto cells, auto& totals) const {
    const Moments m = fluid(cell);
    const int wake =
        tessera::min(cylinder_x(cells) + static_cast<int>(2 * diameter), cells.width - 1);
    totals.mean("energy", (m.ux * m.ux + m.uy * m.uy) / 2);
    totals.probe("wake_uy", (cells.x == wake) & (cells.y == cells.height / 2), m.uy);
  }

  void configure(const tessera::Host& /*host*/) {
    const double viscosity = static_cast<double>(speed) * length / reynolds;
    omega = static_cast<float>(1 / (3 * viscosity + 0.5));
    // Added to the velocity of the equilibrium, which makes Poiseuille's peak `speed`.
    const double push = 8 * viscosity * speed / (length * length) / omega;
    force = scene == Scene::channel ? static_cast<float>(push) : 0;
  }

  void prepare(tessera::Prepare& grid) {
    length = scene == Scene::cylinder ? diameter : static_cast<float>(grid.width());
    if (scene == Scene::channel) length = static_cast<float>(tessera::max(grid.height() - 2, 1));
    configure(grid.host());
  }

  static void describe(tessera::Describe<Flow>& model);
};

constexpr const char* kAbout =
    "A fluid as nine populations f. Each moves one cell a step along its velocity c, and "
    "relaxes towards equilibrium with those that it meets. A wall sends it back.\n\n"
    "  f(x + c, t + 1) = f + omega (feq - f)\n"
    "  feq = w rho (1 + 3 c.u + 4.5 (c.u)^2 - 1.5 u^2)\n\n"
    "Things to try: paint a wall into the stream. Lower reynolds to 30, and the shedding "
    "stops. Show the velocity as streamlines.\n\n"
    "Y. H. Qian, D. d'Humières and P. Lallemand, Lattice BGK models for Navier-Stokes "
    "equation, Europhys. Lett. 17, 479 (1992).";

void Flow::describe(tessera::Describe<Flow>& model) {
  using tessera::Boundary;
  model.name("flow", "A fluid that sheds vortices behind whatever is painted in its way");
  model.about(kAbout);
  model.default_steps(10000);
  tessera::describe_usage([](tessera::Usage& run) { run.ends(false); });
  model.default_size(640, 256);
  model.sides([](const Flow& flow) {
    return tessera::Sides::all(flow.scene == Scene::cylinder ? Boundary::given
                                                             : Boundary::periodic);
  });
  model
      .parameter(&Flow::scene, "scene",
                 "A cylinder in a stream, a driven channel, or Taylor and Green's vortices")
      .choices({"cylinder", "channel", "vortices"});
  model.parameter(&Flow::reynolds, "reynolds", "Speed times the scene's length, over the viscosity")
      .range(1, 1000)
      .logarithmic()
      .live();
  model.parameter(&Flow::speed, "speed", "Of the stream, or at most; sound has 0.577")
      .range(0.001, 0.15)
      .unit("cells a step")
      .live();
  model.parameter(&Flow::diameter, "diameter", "Of the cylinder").range(4, 1024).unit("cells");

  model.field(&Derived::vorticity, "vorticity", "Clockwise on the picture")
      .palette("coolwarm")
      .range(-0.02, 0.02);
  model.field(&Derived::speed, "speed", "The size of the velocity").palette("inferno");
  model.field(&Derived::ux, "ux", "Velocity to the right")
      .palette("coolwarm")
      .component_of("velocity", 0);
  model.field(&Derived::uy, "uy", "Velocity downwards")
      .palette("coolwarm")
      .component_of("velocity", 1);
  model.field(&Derived::density, "density", "Three times the pressure");
  model.field(&Cell::wall, "wall", "Obstacles")
      .categories({{"fluid", 0xFFFFFF}, {"wall", 0x30343C}})
      .overlay();
  model.observable("energy", "Kinetic, for each cell");
  model.observable("wake_uy",
                   "uy two diameters behind the cylinder's centre, which swings as it sheds");
  model.preset("steady", "Two eddies that stay behind the cylinder", {{"reynolds", "30"}});
  model.preset("poiseuille", "A parabola forms between two walls",
               {{"scene", "channel"}, {"reynolds", "10"}, {"width", "128"}, {"height", "66"}});

  model.benchmark({"8192",
                   TESSERA_BACKEND_CUDA,
                   {{"size", "8192"}, {"diameter", "512"}},
                   24,
                   96,
                   2 * sizeof(Cell::f)});
  model.benchmark({"512", TESSERA_BACKEND_CPU, {{"size", "512"}}, 48, 192});
}

}  // namespace

TESSERA_LATTICE_MODEL(Flow)
