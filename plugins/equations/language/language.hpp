// From a model file's text to a Program, and the parts of a Program that are worked out on the
// host.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program.hpp"

namespace tessera::equations {

/// Throws tessera::invalid(...) with FILE:LINE:COLUMN, the line and a caret, in at most 1020 bytes.
/// `file` is only named, in messages and as the model's default name.
Program read_program(std::string_view text, std::string_view file);

/// What a run chose.
struct Setting {
  std::vector<double> parameters;  ///< for each of Program::parameters; a truth is 0 or 1
  std::array<int, 3> size = {1, 1, 1};
  std::array<bool, 3> wraps = {true, true, true};  ///< whether each axis is periodic
};

Setting default_setting(const Program& program);

/// What Op::coefficient reads: one for each output of Program::coefficients. Work them out at the
/// start and after each live change.
std::vector<double> coefficients_of(const Program& program, const Setting& setting);

/// Before scaling; 0 beyond the kernel's radius.
double weight_of(const Kernel& kernel, std::span<const double> coefficients, const Offset& offset);

/// `totals` has the value of each of Program::totals.
double observe(const Observable& observable, std::span<const double> coefficients,
               std::span<const double> totals, double time, std::uint64_t step);

/// Where the diffusion terms make dt unstable: a sentence that says so, and gives the limit.
std::optional<std::string> instability(const Program& program, const Setting& setting);

}  // namespace tessera::equations
