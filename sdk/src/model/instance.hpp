// An instance as the ABI sees it, and the guard that every call goes through.
#pragma once

#include <cstdio>
#include <memory>
#include <new>

#include "src/model/descriptors.hpp"
#include "tessera/cpu/float_mode.hpp"
#include "tessera/model/scene.hpp"
#include "tessera/model/simulation.hpp"

struct tessera_instance {
  tessera_instance(const tessera::Model& model, const tessera_setup& given);

  const tessera_instance_info* info();
  /// With the members that a host of ABI 1.0 does not have.
  [[nodiscard]] tessera_view checked(const tessera_view& given) const;
  [[nodiscard]] tessera_patch checked(const tessera_patch& given) const;

  const tessera::Description& description;
  tessera::Setup setup;
  std::unique_ptr<tessera::Simulation> simulation;
  tessera::Outputs outputs;
  std::vector<tessera::ScenePart> scene;

 private:
  void check_region(std::uint64_t field, std::uint64_t x, std::uint64_t y, std::uint64_t width,
                    std::uint64_t height, bool of_nodes) const;
  void check_planes(std::uint64_t z, std::uint64_t depth) const;

  tessera::Descriptors output_descriptors_;
  tessera::Descriptors value_descriptors_;
  std::vector<tessera::Value> described_values_;
  std::string kernels_;
  tessera_instance_info info_{};
};

namespace tessera {

template <class Call>
tessera_status guard(tessera_error* error, const Call& call) noexcept {
  const auto report = [error](tessera_status status, const char* message) {
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    const cpu::FloatMode mode;
    call();
    return TESSERA_OK;
  } catch (const Error& caught) {
    return report(caught.status(), caught.what());
  } catch (const std::bad_alloc&) {
    return report(TESSERA_FAILED, "the model ran out of main memory");
  } catch (const std::exception& caught) {
    return report(TESSERA_FAILED, caught.what());
  } catch (...) {
    return report(TESSERA_FAILED, "the model threw something that is not an exception");
  }
}

/// Fills the ABI's outcome, and throws TESSERA_CANCELLED if the steps fell short for that reason.
void report_outcome(const Outcome& outcome, std::uint64_t asked, tessera_outcome& reported);

/// The table of an extension that the description calls for, or null. Benchmarks and usage aside.
const void* find_extension(const Description& description, std::string_view name,
                           std::uint32_t revision);

}  // namespace tessera
