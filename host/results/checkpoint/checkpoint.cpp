#include "host/results/checkpoint/checkpoint.hpp"

#include <fmt/core.h>

#include <array>

#include "host/base/atomic_file.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/engine/simulation/changes.hpp"
#include "host/results/checkpoint/blob.hpp"

namespace tessera::host {
namespace {

constexpr std::array<std::pair<const char*, uint64_t CheckpointHeader::*>, 4> header_attributes{{
    {"step", &CheckpointHeader::step},
    {"state_hash", &CheckpointHeader::state_hash},
    {"run_id", &CheckpointHeader::run_id},
    {"interval", &CheckpointHeader::interval},
}};

uint32_t salt_of(const CheckpointHeader& header) {
  return add_to_checksum(0, std::as_bytes(std::span(&header, 1)));
}

Error cannot_resume(const std::filesystem::path& path, const std::string& reason) {
  return bad_input(fmt::format("cannot resume from {}: {}", path.string(), reason));
}

hdf5::File open_checkpoint(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!exists(path, ignored)) {
    throw cannot_resume(path, "there is no such file; `tessera run --out DIR` writes one");
  }
  if (!hdf5::is_hdf5(path)) {
    throw cannot_resume(path, "it is not an HDF5 file, so it is damaged or not a checkpoint");
  }
  try {
    return hdf5::File::open(path);
  } catch (const Error& error) {
    throw cannot_resume(path, fmt::format("it is damaged or cut short ({})", error.what()));
  }
}

template <typename Container>
Container read_whole_blob(const hdf5::File& file, const std::string& name) {
  BlobReader blob(file, name);
  Container items;
  items.resize(blob.remaining() / sizeof(typename Container::value_type));
  blob.read(std::as_writable_bytes(std::span(items)));
  return items;
}

// The recorded hashes then show whether the file found is the same one.
void find_moved_inputs(RunSpec& spec, const std::filesystem::path& folder) {
  for (const auto& [file, hash] : std::exchange(spec.record.sha256, {})) {
    const std::filesystem::path beside = absolute(folder) / std::filesystem::path(file).filename();
    std::error_code ignored;
    const bool moved = !std::filesystem::exists(file, ignored) && exists(beside, ignored);
    const std::string now = moved ? weakly_canonical(beside).string() : file;
    spec.record.sha256[now] = hash;
    for (InputFile& input : spec.inputs) {
      if (input.file == file) input.file = now;
    }
    for (Setting& setting : spec.parameters) {
      if (setting.value == file) setting.value = now;
    }
  }
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const CheckpointHeader& header,
                      const RunSpec& spec, Simulation& simulation,
                      const std::vector<Moments>& averages,
                      const std::function<void(const ByteSink&)>& series) {
  AtomicFile target(path);
  hdf5::File file = hdf5::File::create(target.temporary_path(), path, hdf5::Metadata::checksummed);
  file.set_attribute("format", checkpoint_format);
  for (const auto& [name, member] : header_attributes) file.set_attribute(name, header.*member);
  const auto store = [&](const char* name, const std::function<void(const ByteSink&)>& produce) {
    BlobWriter blob(file, name, salt_of(header));
    produce([&](std::span<const std::byte> bytes) { blob.write(bytes); });
    blob.close();
  };
  const std::string text = format_run_file(spec, simulation.model());
  store("run_file", [&](const ByteSink& sink) { sink(std::as_bytes(std::span(text))); });
  store("averages", [&](const ByteSink& sink) { sink(std::as_bytes(std::span(averages))); });
  store("series", series);
  store("state", [&](const ByteSink& sink) { simulation.save(sink); });
  file.close();
  target.commit();
}

Checkpoint::Checkpoint(std::filesystem::path path)
    : path_(std::move(path)), file_(open_checkpoint(path_)) {
  try {
    verify();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(refusal("").what())) throw;
    throw refusal(fmt::format("it is damaged ({})", error.what()));
  }
  spec_ = parse_run_file(read_whole_blob<std::string>(file_, "run_file"), path_);
  find_moved_inputs(spec_, path_.parent_path());
}

Error Checkpoint::refusal(const std::string& reason) const { return cannot_resume(path_, reason); }

void Checkpoint::verify() {
  const std::optional<uint64_t> format = file_.integer_attribute("format");
  if (format > checkpoint_format) {
    throw refusal(fmt::format("its format {} is from a newer Tessera; this one reads up to {}",
                              format.value_or(0), checkpoint_format));
  }
  if (format != checkpoint_format || !file_.has("run_file")) {
    throw refusal("it is an HDF5 file, but not a Tessera checkpoint");
  }
  for (const auto& [name, member] : header_attributes) {
    header_.*member = file_.integer_attribute(name).value_or(0);
  }
  for (const char* name : {"run_file", "averages", "series", "state"}) {
    if (BlobReader(file_, name).matches_checksum(salt_of(header_))) continue;
    throw refusal(fmt::format("it is damaged: the checksum of /{} does not match", name));
  }
}

std::vector<Moments> Checkpoint::averages() const {
  return read_whole_blob<std::vector<Moments>>(file_, "averages");
}

void Checkpoint::restore(Simulation& simulation, const RunRecord& now) const {
  for (const std::string& difference : differences(spec_.record, now)) throw refusal(difference);
  for (const Change& change : spec_.changes) {
    if (change.step <= header_.step) apply_change(simulation, {change.step, change.set});
  }
  const std::string misfit = fmt::format("its state does not fit this build of {}", spec_.model);
  BlobReader state(file_, "state");
  try {
    simulation.load(
        [&](std::span<std::byte> bytes) {
          if (bytes.size() > state.remaining()) throw refusal(misfit + ": it is too short");
          state.read(bytes);
        },
        header_.step);
  } catch (const PluginError& error) {
    if (error.status() != TESSERA_INVALID) throw;
    throw refusal(fmt::format("{} ({})", misfit, error.what()));
  }
  if (state.remaining() != 0) throw refusal(misfit + ": it is too long");
  if (simulation.hash() != header_.state_hash) throw refusal(misfit + ": its hash differs");
}

void Checkpoint::replay_series(
    size_t scalars, const std::function<void(uint64_t, std::span<const double>)>& take) const {
  BlobReader series(file_, "series");
  std::vector<double> row(1 + scalars);
  if (series.remaining() % (row.size() * sizeof(double)) != 0) {
    throw refusal(fmt::format("this build of {} has other observables", spec_.model));
  }
  while (series.remaining() > 0) {
    series.read(std::as_writable_bytes(std::span(row)));
    take(static_cast<uint64_t>(row[0]), std::span(row).subspan(1));
  }
}

}  // namespace tessera::host
