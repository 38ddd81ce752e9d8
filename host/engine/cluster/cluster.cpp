#include "host/engine/cluster/cluster.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

constexpr const char* mpi_switch = "TESSERA_MPI";

Cluster* current_cluster = nullptr;

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

bool counts_several(const char* name) { return parse_count(variable(name)).value_or(1) > 1; }

// What is typed in `srun --pty bash` inherits the variables of a task, but has no partners. A
// further srun from there passes SLURM_PTY_PORT on too, but feeds its tasks through pipes.
bool is_typed_in_a_slurm_shell() {
  const std::string_view task = variable("SLURM_TASK_PID");
  std::error_code unreadable;
  return !variable("SLURM_PTY_PORT").empty() && task != std::to_string(getpid()) &&
         !std::filesystem::is_fifo(fmt::format("/proc/{}/fd/0", task), unreadable);
}

bool is_one_of_several() {
  if (variable(mpi_switch) == "0") return false;
  if (!variable("OMPI_COMM_WORLD_SIZE").empty()) return counts_several("OMPI_COMM_WORLD_SIZE");
  const bool by_mpich = !variable("MPI_LOCALNRANKS").empty();
  if (!by_mpich && is_typed_in_a_slurm_shell()) return false;
  if (counts_several("PMI_SIZE")) return true;
  if (!counts_several("SLURM_STEP_NUM_TASKS")) return false;
  if (!variable("PMIX_RANK").empty()) return true;
  throw bad_input(
      "srun started several tasks without MPI: add --mpi=pmix, or set TESSERA_MPI=0 to run "
      "independent copies");
}

JoinRanks load_mpi_module(const Installation& installation) {
  const std::filesystem::path file = installation.prefix() / "lib/tessera/mpi.module";
  if (!std::filesystem::exists(file)) {
    throw bad_input(
        fmt::format("started as one of several ranks, but built without MPI ({} is missing): "
                    "install libopenmpi-dev and build again",
                    file.string()));
  }
  // Open MPI's own modules look for its symbols in the global scope.
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, join_ranks_symbol);
  if (symbol == nullptr) throw failure(fmt::format("cannot load MPI: {}", dlerror()));
  return reinterpret_cast<JoinRanks>(symbol);
}

std::span<std::byte> bytes_of(uint64_t& number) {
  return std::as_writable_bytes(std::span(&number, 1));
}

}  // namespace

std::unique_ptr<Cluster> Cluster::join(const Installation& installation) {
  if (!is_one_of_several()) return nullptr;
  std::unique_ptr<Communicator> communicator(load_mpi_module(installation)());
  setenv(mpi_switch, "0", 1);  // children inherit the launcher's variables, but are no ranks
  if (communicator->place().size == 1) {
    throw bad_input("the launcher belongs to another MPI than the one this program was built with");
  }
  return std::make_unique<Cluster>(std::move(communicator));
}

Cluster::Cluster(std::unique_ptr<Communicator> communicator)
    : communicator_(std::move(communicator)), place_(communicator_->place()) {
  current_cluster = this;
}

Cluster::~Cluster() { current_cluster = nullptr; }

Cluster* Cluster::current() { return current_cluster; }

void Cluster::announce(const Message& order) {
  Bytes bytes = order.bytes();
  uint64_t size = bytes.size();
  communicator_->broadcast(bytes_of(size));
  communicator_->broadcast(bytes);
}

MessageReader Cluster::await_order() {
  uint64_t size = 0;
  communicator_->broadcast(bytes_of(size));
  Bytes bytes(size);
  communicator_->broadcast(bytes);
  return MessageReader(std::move(bytes));
}

void Cluster::send(int to, const Message& message) {
  uint64_t size = message.bytes().size();
  communicator_->send(to, bytes_of(size));
  communicator_->send(to, message.bytes());
}

MessageReader Cluster::receive(int from) {
  uint64_t size = 0;
  communicator_->receive(from, bytes_of(size));
  Bytes bytes(size);
  communicator_->receive(from, bytes);
  return MessageReader(std::move(bytes));
}

void Cluster::leave(int exit_status) {
  std::fflush(nullptr);
  if (broken_) {
    communicator_->abort(exit_status == 0 ? 1 : exit_status);
  } else {
    announce(Message(Job::leave));
  }
}

}  // namespace tessera::host
