// The only code that links MPI. MPI's own errors end the job with its own message.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "host/engine/cluster/communicator.hpp"

namespace tessera::host {
namespace {

constexpr size_t longest_piece = size_t{1} << 30;  // MPI counts in ints

template <typename Start>
void in_pieces(size_t bytes, Start start) {
  for (size_t offset = 0; offset < bytes; offset += longest_piece) {
    start(offset, static_cast<int>(std::min(longest_piece, bytes - offset)));
  }
}

// MPI's own wait spins for ever, on a core that the awaited rank may need.
void wait_for(std::vector<MPI_Request>& requests) {
  using namespace std::chrono_literals;
  const auto begun = std::chrono::steady_clock::now();
  for (int done = 0;;) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) return;
    const auto waited = std::chrono::steady_clock::now() - begun;
    if (waited < 20ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(waited < 1s ? 20us : 500us);
    }
  }
}

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.size);
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place_.local_rank);
    MPI_Comm_size(machine, &place_.local_size);
    MPI_Comm_free(&machine);
  }
  ~MpiCommunicator() override { MPI_Finalize(); }

  [[nodiscard]] RankPlace place() const override { return place_; }

  void shift(int to, std::span<const std::byte> out, int from, std::span<std::byte> in) override {
    std::vector<MPI_Request> requests;
    in_pieces(from == nobody ? 0 : in.size(), [&](size_t offset, int count) {
      MPI_Irecv(&in[offset], count, MPI_BYTE, from, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
    in_pieces(to == nobody ? 0 : out.size(), [&](size_t offset, int count) {
      MPI_Isend(&out[offset], count, MPI_BYTE, to, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
    wait_for(requests);
  }

  std::optional<int> waiting() override {
    int found = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    return found != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
  }

  void broadcast(std::span<std::byte> bytes) override {
    std::vector<MPI_Request> requests;
    in_pieces(bytes.size(), [&](size_t offset, int count) {
      MPI_Ibcast(&bytes[offset], count, MPI_BYTE, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
    wait_for(requests);
  }

  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) override {
    const int count = static_cast<int>(mine.size());
    std::vector<MPI_Request> requests(1);
    MPI_Iallgather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, MPI_COMM_WORLD,
                   requests.data());
    wait_for(requests);
  }

  void abort(int exit_status) override { MPI_Abort(MPI_COMM_WORLD, exit_status); }

 private:
  RankPlace place_;
};

}  // namespace
}  // namespace tessera::host

extern "C" tessera::host::Communicator* tessera_join_ranks() {
  return new tessera::host::MpiCommunicator;
}
