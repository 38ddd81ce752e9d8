#include "model/kernels.hpp"

#include "interpreter/interpreter.hpp"
#include "model/instance.hpp"

namespace tessera::equations {
namespace {

using lattice::CpuQueue;
using lattice::Job;
using lattice::Queue;

const Interpreter& interpreter_of(const Job& job) { return instance_of(job.rule).interpreter; }

template <auto kMember, class... More>
void interpret(Queue& queue, const Job& job, More... more) {
  (interpreter_of(job).*kMember)(static_cast<const CpuQueue&>(queue), job, more...);
}

int steps_for_a_pass(Queue& queue, const Job& job) {
  const lattice::Kernels* const compiled = compiled_kernels(job.rule);
  const int steps = compiled != nullptr ? compiled->depth(queue, job) : 0;
  return steps > 0 ? steps : min(job.pass.steps, interpreter_of(job).depth());
}

// The kernels may have come since the interpreter chose the depth.
void take_pass(Queue& queue, const Job& job) {
  const lattice::Kernels* const compiled = compiled_kernels(job.rule);
  if (compiled != nullptr && compiled->depth(queue, job) == job.pass.steps)
    return compiled->advance(queue, job);
  interpret<&Interpreter::advance>(queue, job);
}

void start_from_main_memory(Queue& queue, const Job& job) {
  constexpr std::size_t kPieceBytes = 16U << 20;
  const lattice::RowRange rows = job.pass.written;
  const std::size_t row_bytes = job.pass.geometry.row_bytes();
  const int piece_rows = min(rows.count(), static_cast<int>(divide_up(kPieceBytes, row_bytes)));
  CpuQueue cpu(instance_of(job.rule).host);
  const std::shared_ptr<void> staging = cpu.allocate(piece_rows * row_bytes);
  cpu.zero(staging.get(), piece_rows * row_bytes);
  for (int first = rows.first; first < rows.end; first += piece_rows) {
    Job piece = job;
    piece.pass.held = piece.pass.written = rows.within({first, first + piece_rows});
    piece.pass.source = piece.pass.target = static_cast<std::uint32_t*>(staging.get());
    interpreter_of(job).start(cpu, piece);
    queue.copy(job.pass.target_row(first), staging.get(), piece.pass.held.count() * row_bytes);
    queue.wait();
  }
}

}  // namespace

const lattice::Kernels* compiled_kernels(const void* rule) {
  Tuning* const tuning = head_of(rule).tuning;
  if (tuning == nullptr) return nullptr;
  const Instance& instance = instance_of(rule);
  const Tuning::State state = tuning->poll();
  if (state.failure != nullptr && !instance.has_warned.exchange(true))
    instance.host.warn("the model stays interpreted, which is slower: " + *state.failure);
  if (state.kernels == nullptr || state.kernels->advance == nullptr) return nullptr;
  instance.is_compiled.store(true, std::memory_order_relaxed);
  return state.kernels;
}

lattice::Kernels cpu_kernels() {
  lattice::Kernels kernels;
  kernels.make_queue = [](const Setup& setup) -> std::unique_ptr<Queue> {
    return std::make_unique<CpuQueue>(setup.host);
  };
  kernels.start = interpret<&Interpreter::start>;
  kernels.measure = interpret<&Interpreter::measure>;
  kernels.advance_plainly = interpret<&Interpreter::advance_plainly>;
  kernels.derive = interpret<&Interpreter::derive, const lattice::Drawing&>;
  kernels.depth = steps_for_a_pass;
  kernels.advance = take_pass;
  return kernels;
}

lattice::Kernels gpu_kernels(const lattice::Kernels& compiled) {
  lattice::Kernels kernels = compiled;
  kernels.start = start_from_main_memory;
  kernels.census = nullptr;
  return kernels;
}

}  // namespace tessera::equations
