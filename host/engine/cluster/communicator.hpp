#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace tessera::host {

struct RankPlace {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< among the ranks of this machine
  int local_size = 1;
};

/// What the host needs of MPI. A module implements it, so that only a job of several ranks loads
/// MPI's libraries. Calls come one at a time, from any thread; both ends know each size.
class Communicator {
 public:
  static constexpr int nobody = -1;

  virtual ~Communicator() = default;
  [[nodiscard]] virtual RankPlace place() const = 0;

  /// Sends and receives at once, so that a ring of ranks cannot lock.
  virtual void shift(int to, std::span<const std::byte> out, int from, std::span<std::byte> in) = 0;
  /// A rank whose bytes wait to be received.
  [[nodiscard]] virtual std::optional<int> waiting() = 0;
  /// From rank 0.
  virtual void broadcast(std::span<std::byte> bytes) = 0;
  /// `all` gets every rank's `mine`, in order.
  virtual void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) = 0;
  /// Ends every rank.
  virtual void abort(int exit_status) = 0;

  void send(int to, std::span<const std::byte> bytes) { shift(to, bytes, nobody, {}); }
  void receive(int from, std::span<std::byte> bytes) { shift(nobody, {}, from, bytes); }
};

/// The module's one symbol. It starts MPI, and deleting the result ends it.
using JoinRanks = Communicator* (*)();
inline constexpr const char* join_ranks_symbol = "tessera_join_ranks";

}  // namespace tessera::host
