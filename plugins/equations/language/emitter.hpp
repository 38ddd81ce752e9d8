// From nodes of the graph to the blocks that the back ends run.
#pragma once

#include "translator.hpp"

namespace tessera::equations {

class Emitter {
 public:
  Emitter(const Program& program, Graph& graph, Translator& translator, const Source& source)
      : program_(program), graph_(graph), translator_(translator), source_(source) {}

  /// Code for a cell. `members` lists the variables that the cells it reads hold.
  Block for_cells(const std::vector<Id>& roots, const std::vector<int>& members);
  /// Code that the host runs, with coefficients.
  Block for_host(Id root);

  /// What the blocks so far have used, each in the order of its index in them.
  std::vector<Id> coefficients;
  std::vector<int> totals;
  std::vector<int> kernels;

 private:
  Value emit(Id id, bool wide);
  Instruction instruction_for(Id id, bool wide);
  Id wrapped(const Node& position);

  const Program& program_;
  Graph& graph_;
  Translator& translator_;
  const Source& source_;
  Block block_;
  std::vector<int> members_;
  std::map<std::pair<Id, bool>, Value> emitted_;
  int instructions_ = 0;
};

}  // namespace tessera::equations
