#include "tessera/network/plan.hpp"

#include <algorithm>
#include <cmath>

#include "tessera/model/scene.hpp"
#include "tessera/model/usage.hpp"
#include "tessera/network/cpu_network.hpp"

namespace tessera::network {
namespace {

constexpr double kMostNodes = 4e9;

/// Beyond this chance of an edge a matrix of bits is smaller than lists of 32-bit neighbours.
constexpr double kMatrixChance = 1.0 / 32;
/// Short lists are faster, and small whatever their share of the nodes.
constexpr double kMatrixDegree = 128;

void plan_file(Setup& setup, Plan& plan) {
  if (plan.file->node_count == 0) throw invalid(setup.values.text("graph"), " holds no nodes");
  if (static_cast<double>(plan.file->node_count) > kMostNodes) {
    throw invalid(setup.values.text("graph"), " holds more than ", kMostNodes, " nodes");
  }
  plan.kind = Kind::file;
  plan.nodes = static_cast<std::uint32_t>(plan.file->node_count);
  setup.values.resolve_integer("nodes", plan.nodes);
}

double mean_degree_of(Setup& setup, const Plan& plan) {
  Values& values = setup.values;
  const double asked = values.real("mean_degree");
  const double others = plan.nodes - 1.0;
  if (!values.has("p_edge")) {
    if (asked > others && values.given("mean_degree")) {
      setup.host.warn(text("mean_degree is ", asked, ", but ", plan.nodes, " nodes allow only ",
                           others, ": every pair is joined"));
    }
    return std::min(asked, others);
  }
  const double implied = values.real("p_edge") * others;
  values.resolve_real("mean_degree", implied);
  return implied;
}

void plan_generator(Setup& setup, Plan& plan) {
  const Values& values = setup.values;
  for (const char* name : {"directed", "weighted"}) {
    if (values.boolean(name)) {
      throw invalid(name, " applies to a file: give graph=FILE too, or leave it off");
    }
  }
  plan.kind = static_cast<Kind>(values.integer("network"));
  plan.nodes = static_cast<std::uint32_t>(values.integer("nodes"));
  plan.p_rewire = values.real("p_rewire");
  plan.key = values.has("graph_seed")
                 ? random_key(static_cast<std::uint64_t>(values.integer("graph_seed")), 0)
                 : setup.key();
  const double degree = mean_degree_of(setup, plan);
  const double others = plan.nodes - 1.0;
  if (degree >= others) {
    plan.layout = Layout::complete;
  } else if (plan.kind == Kind::erdos_renyi) {
    plan.p_edge = degree / others;
    if (plan.p_edge > kMatrixChance && degree > kMatrixDegree) plan.layout = Layout::matrix;
  } else {
    plan.links = static_cast<std::uint32_t>(std::min(std::round(degree / 2), others / 2));
    if (2.0 * plan.links != degree) {
      setup.host.warn(text("a ", values.text("network"), " network has an even mean_degree: using ",
                           2 * plan.links, ", not ", degree));
    }
  }
}

void network_usage(Usage& run) {
  if (run.has_file("graph")) {
    run.unused({"network", "nodes", "mean_degree", "p_edge", "p_rewire", "graph_seed"},
               "the graph file gives the network");
  }
  if (run.values().has("p_edge")) run.unused({"mean_degree"}, "p_edge replaces it");
  if (run.values().text("network") != "watts-strogatz")
    run.unused({"p_rewire"}, "the network is not watts-strogatz");
}

// The network is built again, since a running model's own may lie on a GPU, or be reversed.
void show_edges(const Plan& plan, const Scene& scene) {
  const auto most = static_cast<double>(scene.most_arcs());
  if (most == 0 || plan.bytes() > 32 * most) return;
  const CpuNetwork network(scene.setup(), plan, 0);
  if (network.facts().arcs > scene.most_arcs()) return;
  std::vector<std::uint32_t> targets;
  for (std::uint32_t node = 0; node < plan.nodes; ++node) {
    targets.clear();
    network.adjacency().for_each_neighbour(
        node, [&](std::uint32_t target, float /*weight*/) { targets.push_back(target); });
    scene.neighbours(targets);
  }
}

}  // namespace

void describe_network(Description& model, std::int64_t default_nodes) {
  describe_usage(network_usage);
  model.group("Network");
  model.choice("network", {"er", "barabasi-albert", "watts-strogatz"},
               "The kind of network to generate, unless a graph file is given");
  model.integer("nodes", default_nodes, "Nodes in a generated network")
      .range(1, kMostNodes)
      .logarithmic();
  model.real("mean_degree", 10, "Mean number of neighbours in a generated network")
      .range(0, kMostNodes)
      .logarithmic();
  model.real("p_edge", 0, "Chance that two nodes are joined; replaces mean_degree")
      .range(0, 1)
      .optional();
  model.real("p_rewire", 0.1, "Chance that an edge of a Watts-Strogatz ring is moved").range(0, 1);
  model.integer("graph_seed", 0, "Fixes the network; otherwise each seed and replica draws its own")
      .range(0, 0x1p53)
      .optional();
  model.file("graph", TESSERA_PARAMETER_GRAPH,
             "An edge list, Matrix Market, GraphML, GML or Pajek file");
  model.boolean("directed", false, "The file's edges lead one way only");
  model.boolean("weighted", false, "Use the file's weights");
}

std::vector<Observable> size_observables() {
  return {{.name = "nodes", .help = "Nodes in the network", .integer = true},
          {.name = "edges", .help = "Edges in the network", .integer = true}};
}

double Plan::bytes() const {
  const double count = nodes;
  if (layout == Layout::complete) return 0;
  if (layout == Layout::matrix) return count * (8 + 4 * std::ceil(count / 32));
  double arcs = kind == Kind::erdos_renyi ? count * (count - 1) * p_edge : count * 2 * links;
  if (file != nullptr) arcs = static_cast<double>(file->offsets[nodes]);
  return count * 8 + arcs * (weighted() ? 8 : 4);
}

Plan plan_network(Setup& setup, const Description& model) {
  Values& values = setup.values;
  Plan plan;
  plan.file =
      setup.host.graph("graph", (values.boolean("directed") ? TESSERA_GRAPH_DIRECTED : 0) |
                                    (values.boolean("weighted") ? TESSERA_GRAPH_WEIGHTED : 0));
  if (plan.file != nullptr) plan_file(setup, plan);
  for (const Field& field : model.data().fields) {
    if ((field.data().flags & TESSERA_FIELD_INPUT) == 0) continue;
    const tessera_raster* const input = setup.host.raster(field.data().name);
    if (input == nullptr) continue;
    const auto count = static_cast<std::int64_t>(input->width * input->height);
    if (!values.given("nodes") && count > 0 && static_cast<double>(count) <= kMostNodes) {
      values.resolve_integer("nodes", count);
    }
    if (count != values.integer("nodes")) {
      throw invalid("the input for '", field.data().name, "' has ", count,
                    " values, but the network has ", values.integer("nodes"), " nodes");
    }
  }
  if (plan.file == nullptr) plan_generator(setup, plan);
  describe_scene([plan](const Scene& scene) { show_edges(plan, scene); });
  return plan;
}

}  // namespace tessera::network
