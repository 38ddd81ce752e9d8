#include "host/tools/bench/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "host/catalog/model/json.hpp"
#include "host/engine/simulation/gpu.hpp"
#include "host/front/console.hpp"

namespace tessera::host {
namespace {

constexpr double giga = 1e9;

std::string figure_columns(const std::string& rate, const std::string& limit,
                           const std::string& ratio, const std::string& memory,
                           const std::string& measured, const std::string& hash) {
  return fmt::format("{:>11} {:>8} {:>6} {:>8} {:>8}  {}", rate, limit, ratio, memory, measured,
                     hash);
}

std::string row_columns(const std::string& model, const std::string& workload,
                        const std::string& backend, const std::string& rest) {
  return fmt::format("{:<12} {:<20} {:<7}{}", model, workload, backend, rest);
}

std::string figure(std::optional<double> value) {
  if (!value) return "-";
  return *value >= 999.5 ? fmt::format("{:.0f}", *value) : fmt::format("{:.3g}", *value);
}

std::optional<double> per_update(uint64_t bytes, const Measurement& measurement) {
  if (bytes == 0) return std::nullopt;
  return static_cast<double>(bytes) / static_cast<double>(measurement.updates_per_step);
}

std::optional<double> ratio_to(std::optional<double> limit, const Measurement& measurement) {
  if (!limit) return std::nullopt;
  return measurement.updates_per_second() / giga / *limit;
}

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

void add_figures(Json& json, const Measurement& measurement, std::optional<double> limit) {
  json["steps"] = measurement.steps;
  json["updates_per_step"] = measurement.updates_per_step;
  json["seconds"] = measurement.seconds;
  json["giga_updates_per_second"] = measurement.updates_per_second() / giga;
  json["one_pass_limit"] = or_null(limit);
  json["ratio_to_limit"] = or_null(ratio_to(limit, measurement));
  json["memory_bytes_per_update"] = or_null(per_update(measurement.memory_bytes, measurement));
  json["measured_bytes_per_update"] =
      or_null(per_update(measurement.measured_memory_bytes, measurement));
  json["state_hash"] = format_hash(measurement.hash);
  if (!measurement.kernels.empty()) json["kernels"] = measurement.kernels;
}

}  // namespace

void BenchReport::print(const std::string& line) const {
  show_status_line("");
  std::FILE* stream = json_ ? stderr : stdout;
  fmt::print(stream, "{}\n", line);
  std::fflush(stream);
}

double BenchReport::bandwidth(Backend backend) {
  if (!bandwidths_.contains(backend)) {
    const double measured = copy_bandwidth(backend, device_);
    bandwidths_[backend] = measured;
    print(fmt::format("copy bandwidth of {}: {} GB/s, read plus written",
                      backend == Backend::cuda ? survey_gpus().names.at(device_) : "one CPU thread",
                      figure(measured / giga)));
  }
  return bandwidths_[backend];
}

std::optional<double> BenchReport::one_pass_limit(const BenchRow& row) {
  if (row.workload.bytes_per_update <= 0) return std::nullopt;
  return bandwidth(row.workload.backend) / row.workload.bytes_per_update / giga;
}

std::string BenchReport::figures(const BenchRow& row) {
  if (!row.measurement) return (row.failed ? " FAILED: " : " skipped: ") + row.remark;
  const Measurement& measurement = *row.measurement;
  const std::optional<double> limit = one_pass_limit(row);
  const char* verdict = !row.equals_plain ? "unchecked" : row.hash_differs() ? "DIFFERS" : "equal";
  return figure_columns(figure(measurement.updates_per_second() / giga), figure(limit),
                        figure(ratio_to(limit, measurement)),
                        figure(per_update(measurement.memory_bytes, measurement)),
                        figure(per_update(measurement.measured_memory_bytes, measurement)),
                        verdict + (row.remark.empty() ? "" : " (" + row.remark + ")"));
}

void BenchReport::add(BenchRow row) {
  const std::string rest = figures(row);
  if (rows_.empty()) {
    print(row_columns(
        "model", "workload", "on",
        figure_columns("G updates/s", "limit", "ratio", "bytes", "measured", "plain hash")));
  }
  const bool threaded = row.workload.backend == Backend::cpu;
  print(row_columns(row.model, row.workload.name,
                    threaded ? fmt::format("cpu x{}", row.threads) : "cuda", rest));
  rows_.push_back(std::move(row));
}

void BenchReport::print_json() {
  Json json = {{"copy_bandwidth", Json::object()}, {"rows", Json::array()}};
  for (const auto& [backend, measured] : bandwidths_)
    json["copy_bandwidth"][to_string(backend)] = measured;
  if (bandwidths_.contains(Backend::cuda)) json["gpu"] = survey_gpus().names.at(device_);
  for (const BenchRow& row : rows_) {
    Json item = {{"model", row.model},
                 {"workload", row.workload.name},
                 {"backend", to_string(row.workload.backend)},
                 {"threads", row.threads},
                 {"status", row.failed        ? "failed"
                            : row.measurement ? "timed"
                                              : "skipped"},
                 {"remark", row.remark}};
    if (row.measurement) {
      add_figures(item, *row.measurement, one_pass_limit(row));
      if (row.share_of_baseline) item["share_of_baseline"] = *row.share_of_baseline;
      item["equals_plain"] = row.equals_plain ? Json(*row.equals_plain) : Json();
    }
    json["rows"].push_back(std::move(item));
  }
  fmt::print("{}\n", to_text(json, 2));
}

void BenchReport::finish() {
  show_status_line("");
  if (json_) print_json();
  for (const BenchRow& row : rows_) {
    if (!row.failed && !row.hash_differs()) continue;
    throw failure(fmt::format("{}, {}: {}", row.model, row.workload.name,
                              row.failed ? row.remark : "the hash differs from the plain path's"));
  }
}

}  // namespace tessera::host
