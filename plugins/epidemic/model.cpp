// The epidemic model's description: parameters, fields, observables, presets and benchmarks.
#include <array>
#include <cmath>

#include "epidemic.hpp"

namespace epidemic {
namespace {

/// Nodes at risk are blue, the infected warm, and the others grey, green or violet.
std::vector<tessera::Category> categories_of(const Scheme& scheme) {
  constexpr std::array<std::uint32_t, 4> kInfected{0xF5B942, 0xE879B9, 0xF28444, 0xFFF08A};
  constexpr std::array<std::uint32_t, 5> kOthers{0xB9C2C9, 0x3FA67E, 0x15151A, 0x8E72C7, 0x62C6E0};
  std::vector<tessera::Category> categories;
  std::size_t infected = 0;
  std::size_t others = 0;
  for (std::size_t index = 0; index < scheme.compartments.size(); ++index) {
    std::uint32_t color = index == scheme.healthy ? 0x27507D : 0xE5383B;
    if (index != scheme.healthy && index != scheme.seeded) {
      color = scheme.infected(index) ? kInfected[infected++ % kInfected.size()]
                                     : kOthers[others++ % kOthers.size()];
    }
    categories.push_back({scheme.compartments[index], color});
  }
  return categories;
}

void describe_disease(tessera::Description& model) {
  const auto chance = [&model](const char* name, double by_default, const char* help) {
    model.real(name, by_default, help).range(0, 1).live();
  };
  model.group("Disease");
  model.choice("scheme", scheme_names(), "The compartments; custom takes them from transitions");
  model.text("transitions", "", "Such as \"S -> E by I 0.05; E -> I 0.2; I -> R p_recover\"")
      .live();
  chance("p_infect", 0.2, "Chance in a step that an infected node infects a neighbour");
  chance("p_recover", 0.1, "Chance in a step that an infected node recovers");
  chance("p_onset", 0.2, "seir: chance in a step that an exposed node becomes infectious");
  chance("p_wane", 0.01, "sirs: chance in a step that a recovered node becomes susceptible");
  model
      .choice("exposure", {"per-contact", "per-node"},
              "One try for each infected neighbour, or one for each node that has any")
      .live();

  model.group("Start");
  model.real("p_infected", 0.01, "Chance that a node is infected at the start").range(0, 1);
  model.text("infected", "",
             "Ids of the nodes infected at the start, joined by commas; replaces p_infected");
  model.text("start_in", "", "The compartment in which nodes start; S by default");
  model.text("seed_in", "",
             "The compartment in which infected nodes start, and whose peak is kept; I by default");
}

void add_presets(tessera::Description& model) {
  model.preset("outbreak", "One wave of SIR through a random network",
               {{"scheme", "sir"}, {"p_infect", "0.05"}});
  model.preset("small-world",
               "SEIR creeps along a ring and leaps by rare shortcuts (Watts and Strogatz, 1998)",
               {{"scheme", "seir"},
                {"network", "watts-strogatz"},
                {"p_rewire", "0.002"},
                {"infected", "0"},
                {"p_infect", "0.3"},
                {"p_onset", "0.5"}});
  model.preset("endemic",
               "Hubs keep a weak SIS infection alive (Pastor-Satorras and Vespignani, 2001)",
               {{"scheme", "sis"}, {"network", "barabasi-albert"}, {"p_infect", "0.008"}});
  model.preset("waves", "SIRS returns as immunity wanes",
               {{"scheme", "sirs"}, {"p_infect", "0.03"}, {"p_wane", "0.005"}});
  model.preset("well-mixed",
               "Everybody meets everybody, with R0 near 3 (Kermack and McKendrick, 1927)",
               {{"p_edge", "1"}, {"p_infect", "3e-6"}, {"p_infected", "0.001"}});
  model.preset(
      "vaccination", "A campaign races an outbreak in which some die",
      {{"scheme", "custom"},
       {"p_infect", "0.05"},
       {"p_infected", "0.001"},
       {"transitions", "S -> I by I p_infect; I -> R p_recover; S -> V 0.02; I -> D 0.005"}});
}

void add_benchmark(tessera::Description& model, tessera_backend backend, const char* nodes) {
  model.benchmark({.name = "sir",
                   .backend = backend,
                   .settings = {{"nodes", nodes},
                                {"mean_degree", "10"},
                                {"p_infect", "0.05"},
                                {"p_recover", "0.1"}},
                   .steps = 200,
                   .every_step = true});
}

tessera::Description describe() {
  tessera::Description model;
  model.name("epidemic", "SIR, SIS, SEIR or any compartments, on generated or real networks");
  model.default_steps(200);
  describe_disease(model);
  tessera::network::describe_network(model, 100000);
  for (const tessera::Field& field : fields_of(default_scheme())) model.add(field);
  for (const tessera::Observable& observable : observables_of(default_scheme()))
    model.add(observable);
  add_presets(model);
  add_benchmark(model, TESSERA_BACKEND_CPU, "1000000");
#ifdef TESSERA_HAS_CUDA
  model.offer_cuda();
  add_benchmark(model, TESSERA_BACKEND_CUDA, "10000000");
  model.benchmark({.name = "sweep",
                   .backend = TESSERA_BACKEND_CUDA,
                   .settings = {{"nodes", "5000"}, {"graph_seed", "1"}},
                   .steps = 200,
                   .runs = 2000});
  model.benchmark({.name = "sweep-of-networks",
                   .backend = TESSERA_BACKEND_CUDA,
                   .settings = {{"nodes", "5000"}},
                   .steps = 200,
                   .runs = 2000});
#endif
  return model;
}

/// Transitions alone make the scheme custom.
void settle_scheme(tessera::Setup& setup) {
  tessera::Values& values = setup.values;
  if (values.text("transitions").empty() || values.text("scheme") == "custom") return;
  if (values.given("scheme")) {
    setup.host.warn(tessera::text("transitions is ignored, since scheme is ", values.text("scheme"),
                                  ", not custom"));
  } else {
    values.resolve_integer("scheme", static_cast<std::int64_t>(scheme_names().size()) - 1);
  }
}

tessera::Model define() {
  const tessera::Description description = describe();
  const auto create = [description](tessera::Setup& setup) {
    settle_scheme(setup);
    Design design;
    design.scheme = read_scheme(setup.values);
    design.plan = tessera::network::plan_network(setup, description);
#ifdef TESSERA_HAS_CUDA
    if (setup.backend == TESSERA_BACKEND_CUDA) return make_cuda_epidemic(setup, design);
#endif
    return make_cpu_epidemic(setup, design);
  };
  return {description, create};
}

}  // namespace

std::vector<tessera::Field> fields_of(const Scheme& scheme) {
  return {tessera::Field("state", TESSERA_ELEMENT_U8, "The node's compartment")
              .categories(categories_of(scheme))
              .flags(TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE),
          tessera::Field("infected_at", TESSERA_ELEMENT_I32,
                         "The step of its first infection; -1 if never")
              .unit("step")
              .palette("viridis")
              .missing(-1)};
}

std::vector<tessera::Observable> observables_of(const Scheme& scheme) {
  std::vector<tessera::Observable> observables;
  const auto count = [&observables](const std::string& name, const std::string& help) {
    observables.push_back({.name = name, .help = help, .integer = true});
  };
  for (const std::string& name : scheme.compartments) count(name, "Nodes in compartment " + name);
  for (const auto& size : tessera::network::size_observables()) observables.push_back(size);
  count("peak", "The most nodes in " + scheme.compartments[scheme.seeded] + " so far");
  count("peak_step", "The first step with that many");
  return observables;
}

void check_compartment(const Scheme& scheme, double value, const char* what, std::uint64_t node) {
  const std::size_t last = scheme.compartments.size() - 1;
  if (value >= 0 && value <= static_cast<double>(last) && value == std::floor(value)) return;
  throw tessera::invalid(what, " gives node number ", node, " the value ", value,
                         ", but compartments are whole numbers from 0 (", scheme.compartments[0],
                         ") to ", last, " (", scheme.compartments[last], ")");
}

}  // namespace epidemic

TESSERA_MODEL(epidemic::define)
