#pragma once

#include <memory>

#include "host/base/installation.hpp"
#include "host/engine/cluster/communicator.hpp"
#include "host/engine/cluster/message.hpp"

// Rank 0 leads: it alone reads the command line, prints and writes files. The other ranks follow
// the orders that it announces.

namespace tessera::host {

/// The first part of an announcement to ranks that have no job.
enum class Job : uint32_t { leave, bands, sweep };

class Cluster {
 public:
  /// Null unless mpirun or srun has started this process as one of several.
  [[nodiscard]] static std::unique_ptr<Cluster> join(const Installation& installation);

  /// What join() gave, for as long as it lives.
  [[nodiscard]] static Cluster* current();

  explicit Cluster(std::unique_ptr<Communicator> communicator);
  ~Cluster();

  [[nodiscard]] Communicator& communicator() const { return *communicator_; }
  [[nodiscard]] const RankPlace& place() const { return place_; }
  [[nodiscard]] bool leads() const { return place_.rank == 0; }

  void announce(const Message& order);
  [[nodiscard]] MessageReader await_order();
  void send(int to, const Message& message);
  [[nodiscard]] MessageReader receive(int from);

  /// Runs a part of the leader's work that the other ranks are waiting inside. If it throws, they
  /// can no longer be told anything, and leave() aborts the job.
  template <typename Work>
  auto together(Work work) {
    try {
      return work();
    } catch (...) {
      broken_ = true;
      throw;
    }
  }
  [[nodiscard]] bool broken() const { return broken_; }

  /// The leader's last call.
  void leave(int exit_status);

 private:
  std::unique_ptr<Communicator> communicator_;
  RankPlace place_;
  bool broken_ = false;
};

}  // namespace tessera::host
