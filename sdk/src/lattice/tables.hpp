#pragma once

#include <memory>
#include <vector>

#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::lattice {

/// The memory to which a rule's tables point.
class Tables final : TableStore {
 public:
  /// Fills them. With a `device`, they lie in its memory too.
  Tables(const Plan& plan, AnyRule& rule, Queue* device);

 private:
  TablePlace keep_bytes(const void* entries, std::size_t count, std::size_t size) override;

  Queue* device_;
  std::vector<std::shared_ptr<void>> blocks_;
};

}  // namespace tessera::lattice
