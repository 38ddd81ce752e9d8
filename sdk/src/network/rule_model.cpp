// Joins a network rule, and its kernels from both compilers, into one Model.
#include <map>

#include "src/network/rule_simulation.hpp"
#include "tessera/network/cpu_network.hpp"

namespace tessera::network {
namespace {

/// Few enough that a rule which sums over its neighbours still runs where all are joined.
constexpr std::int64_t kDefaultRuleNodes = 10000;

std::map<std::string, MakeNodeSimulation>& cuda_simulations() {
  static std::map<std::string, MakeNodeSimulation> all;
  return all;
}

void complete_description(lattice::Plan& plan) {
  for (const lattice::FieldPlan& field : plan.fields) {
    if (!field.layer && !field.layout.on_bit_planes()) continue;
    throw failed("the field '", field.field->data().name,
                 "' of a network rule must be a member of Node");
  }
  if (!plan.tables.empty() || !plan.histograms.empty() || !plan.arrays.empty() || plan.time_step)
    throw failed("tables, histograms, bursts and a time step are for lattice rules");
  plan.observe_remaining_totals();
  describe_network(*plan.description, kDefaultRuleNodes);
  for (const Observable& observable : size_observables()) plan.description->add(observable);
}

}  // namespace

MakeNodeSimulation simulations_with(NodeKernels<CpuNetwork> kernels) {
  return [kernels](const NodeRuleType& type, Setup& setup) {
    return std::make_unique<RuleSimulation<CpuNetwork>>(type, kernels, setup, 1);
  };
}

void register_cuda_simulation(const char* model, MakeNodeSimulation on_cuda) {
  cuda_simulations()[model] = std::move(on_cuda);
}

Model make_node_model(const char* model, const NodeRuleType& type, MakeNodeSimulation on_cpu) {
  complete_description(*type.plan);
  const MakeNodeSimulation& on_cuda = cuda_simulations()[model];
  if (on_cuda) type.plan->description->offer_cuda();
  return {*type.plan->description, [type, on_cpu = std::move(on_cpu), on_cuda](Setup& setup) {
            return (setup.backend == TESSERA_BACKEND_CUDA ? on_cuda : on_cpu)(type, setup);
          }};
}

}  // namespace tessera::network
