// The epidemic model's description: parameters, fields, observables, presets and benchmarks.
#include <algorithm>

#include "start.hpp"
#include "stepper.hpp"
#include "tessera/ext/names.h"
#include "tessera/model/usage.hpp"

namespace epidemic {
namespace {

constexpr const char* kAbout =
    "Each node is in one compartment, and moves on with a chance in each step. A transition "
    "'by I' is tried once for each neighbour in I. The schemes choose among these:\n\n"
    "  S -> I by I p_infect\n"
    "  S -> E by I p_infect;  E -> I p_onset\n"
    "  I -> R p_recover;      I -> S p_recover\n"
    "  R -> S p_wane\n\n"
    "Things to try: sweep p_infect, to find the threshold of an outbreak. Vaccinate a tenth "
    "of a barabasi-albert network at random, and then by degree. Write a transition of your "
    "own.\n\n"
    "The compartments are those of Kermack and McKendrick (1927), and the small worlds "
    "those of Watts and Strogatz (1998). For hubs, see Pastor-Satorras and Vespignani "
    "(2001).";

/// The user's own rates become sliders, and can be set and varied by name.
void let_name_rates(tessera::Parameter& transitions) {
  tessera::Parameter::Data data = transitions.data();
  data.flags |= TESSERA_PARAMETER_NAMES_NUMBERS;
  transitions = tessera::Parameter(data);
}

void describe_disease(tessera::Description& model) {
  const auto chance = [&model](const char* name, double by_default, const char* help) {
    model.real(name, by_default, help).range(0, 1).live();
  };
  model.group("Disease");
  model.choice("scheme", scheme_names(), "The compartments; custom takes them from transitions");
  let_name_rates(
      model
          .text("transitions", "",
                "Such as \"S -> E by I beta; E -> I 0.2; I -> R p_recover; beta = 0.05\"")
          .live());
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
  model.file("attributes", TESSERA_PARAMETER_TABLE,
             "A CSV file of id and any of state, group, susceptibility and infectiousness");
  model.real("vaccinate", 0, "The share of the nodes that start in V, which is added if need be")
      .range(0, 1)
      .optional();
  model.choice("vaccinate_by", {"random", "degree"},
               "Any nodes, or those with the most neighbours");

  model.group("Results");
  model.boolean("trace", false,
                "Record who infected whom, degrees, incidence and the reproduction number");
}

void scheme_usage(tessera::Usage& run, const Scheme& scheme) {
  const tessera::Values& values = run.values();
  const std::string reason =
      is_custom(values) ? "transitions does not name it" : "the scheme is " + values.text("scheme");
  if (!is_custom(values)) run.unused({"transitions"}, reason + ", not custom");
  for (const char* chance : {"p_infect", "p_recover", "p_onset", "p_wane"}) {
    if (std::ranges::count(scheme.rates, chance) == 0) run.unused({chance}, reason);
  }
  if (std::ranges::none_of(scheme.transitions,
                           [](const Transition& t) { return t.by.has_value(); }))
    run.unused({"exposure"}, "no transition has a 'by'");
  if (!scheme.has_cycle()) run.ends(true);
}

void usage(tessera::Usage& run) {
  const tessera::Values& values = run.values();
  if (run.has_input("state")) run.unused({"p_infected", "infected"}, "an input gives the state");
  if (!values.text("infected").empty())
    run.unused({"p_infected"}, "infected names the first cases");
  if (!values.has("vaccinate")) run.unused({"vaccinate_by"}, "vaccinate is not set");
  Scheme scheme;
  try {
    scheme = read_scheme(values);
  } catch (const tessera::Error&) {
    return;  // the run itself will say what is wrong
  }
  scheme_usage(run, scheme);
}

void add_presets(tessera::Description& model) {
  model.preset(
      "showcase", "Waves of SEIRS go round a small world",
      {{"transitions", "S -> E by I p_infect; E -> I p_onset; I -> R p_recover; R -> S p_wane"},
       {"network", "watts-strogatz"},
       {"nodes", "800"},
       {"mean_degree", "6"},
       {"p_rewire", "0.015"},
       {"p_infect", "0.3"},
       {"p_onset", "0.4"},
       {"p_wane", "0.02"},
       {"infected", "0"}});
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
  model.about(kAbout);
  model.default_steps(200);
  tessera::describe_usage(usage);
  describe_disease(model);
  tessera::network::describe_network(model, 100000);
  const Design usual{.scheme = default_scheme()};
  for (const tessera::Field& field : fields_of(usual)) model.add(field);
  for (const tessera::Observable& observable : observables_of(usual)) model.add(observable);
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

Design design_for(tessera::Setup& setup, const tessera::Description& description) {
  tessera::Values& values = setup.values;
  if (is_custom(values))
    values.resolve_integer("scheme", static_cast<std::int64_t>(scheme_names().size()) - 1);
  Design design{.scheme = read_scheme(values), .trace = values.boolean("trace")};
  design.plan = tessera::network::plan_network(setup, description);
  if (values.has("vaccinate")) design.scheme.vaccinated();
  design.attributes = read_attributes(setup, design.plan, design.scheme);
  // A table that names the first cases gets no others unless they are asked for.
  const auto is_case = [&](const tessera::network::Dab& dab) {
    return design.scheme.infected(static_cast<std::size_t>(dab.value));
  };
  if (!values.given("p_infected") && std::ranges::any_of(design.attributes.states, is_case))
    values.resolve_real("p_infected", 0);
  return design;
}

tessera::Model define() {
  const tessera::Description description = describe();
  const auto create = [description](tessera::Setup& setup) {
    const Design design = design_for(setup, description);
#ifdef TESSERA_HAS_CUDA
    if (setup.backend == TESSERA_BACKEND_CUDA) return make_cuda_epidemic(setup, design);
#endif
    return make_cpu_epidemic(setup, design);
  };
  return {description, create};
}

}  // namespace

}  // namespace epidemic

TESSERA_MODEL(epidemic::define)
