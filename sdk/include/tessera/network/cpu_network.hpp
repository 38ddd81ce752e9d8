// A network in main memory. CudaNetwork has the same members, so that one template serves both.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "tessera/cpu/buffer.hpp"
#include "tessera/network/plan.hpp"

namespace tessera::network {

/// The arrays behind an Adjacency. They stay empty where a file's own arrays serve.
struct Rows {
  cpu::Buffer<std::uint64_t> offsets;
  cpu::Buffer<std::uint32_t> targets;
  cpu::Buffer<float> weights;
};

/// Calls task(first, end) for ranges of `range` items that cover [0, count), in parallel.
template <class Task>
void for_each_range(const Host& host, std::uint64_t count, std::uint64_t range, const Task& task) {
  host.parallel_for(divide_up(count, range), [&](std::uint64_t index) {
    task(index * range, std::min(count, (index + 1) * range));
  });
}

/// Arrays in main memory, and simple passes over them.
class CpuArrays {
 public:
  template <class Element>
  using Array = cpu::Buffer<Element>;

  explicit CpuArrays(const Host& host) : host_(host) {}

  [[nodiscard]] const Host& host() const { return host_; }

  template <class Element>
  [[nodiscard]] Array<Element> allocate(std::uint64_t count) const {
    host_.require_memory(static_cast<double>(count) * sizeof(Element));
    return Array<Element>(count);
  }

  /// Between main memory and this back end, either way. It is done when it returns.
  static void copy(void* target, const void* source, std::uint64_t bytes) {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }
  static void fill(void* target, int byte, std::uint64_t bytes) {
    if (bytes > 0) std::memset(target, byte, bytes);
  }
  static void wait() {}

  /// Calls job(i) for each i below count, in any order.
  template <class Job>
  void for_each(std::uint64_t count, const Job& job) const {
    for_each_range(host_, count, kRange, [&](std::uint64_t first, std::uint64_t end) {
      const Job local = job;  // which no store of the job's can alias
      for (std::uint64_t index = first; index < end; ++index) local(index);
    });
  }

  /// The sum of term(i), modulo 2^64.
  template <class Term>
  [[nodiscard]] std::uint64_t sum(std::uint64_t count, const Term& term) const {
    std::atomic<std::uint64_t> total = 0;
    for_each_range(host_, count, kRange, [&](std::uint64_t first, std::uint64_t end) {
      std::uint64_t part = 0;
      for (std::uint64_t index = first; index < end; ++index) part += term(index);
      total += part;
    });
    return total;
  }

 private:
  static constexpr std::uint64_t kRange = 16384;

  Host host_;
};

class CpuNetwork : public CpuArrays {
 public:
  /// First checks that there is room for it, and for the model's `bytes_per_node` as well.
  CpuNetwork(const Setup& setup, const Plan& plan, double bytes_per_node);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Adjacency& adjacency() const { return adjacency_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] std::uint64_t bytes() const;
  /// See placement.hpp.
  [[nodiscard]] std::vector<std::uint32_t> places() const;

 private:
  Plan plan_;
  Rows rows_;
  Adjacency adjacency_;
  Facts facts_;
};

}  // namespace tessera::network
