#include "host/results/checkpoint/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "host/base/atomic_file.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/catalog/spec/triggers.hpp"
#include "host/engine/simulation/changes.hpp"
#include "host/engine/simulation/fields_format.hpp"
#include "host/results/checkpoint/blob.hpp"

namespace tessera::host {
namespace {

constexpr std::array<std::pair<const char*, uint64_t CheckpointHeader::*>, 4> header_attributes{{
    {"step", &CheckpointHeader::step},
    {"state_hash", &CheckpointHeader::state_hash},
    {"run_id", &CheckpointHeader::run_id},
    {"interval", &CheckpointHeader::interval},
}};

constexpr size_t piece_bytes = size_t{1} << 20;

bool for_each_piece(const FileHandle& file, uint64_t bytes, size_t most,
                    const std::function<void(std::span<const std::byte>)>& take) {
  std::vector<std::byte> piece;
  for (uint64_t offset = 0; offset < bytes; offset += piece.size()) {
    piece.resize(std::min<uint64_t>(most, bytes - offset));
    if (!read_all(file, piece, offset)) return false;
    take(piece);
  }
  return true;
}

uint32_t salt_of(const CheckpointHeader& header) {
  return add_to_checksum(0, std::as_bytes(std::span(&header, 1)));
}

Error cannot_resume(const std::filesystem::path& path, const std::string& reason) {
  return bad_input(fmt::format("cannot resume from {}: {}", shown_path(path).string(), reason));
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

}  // namespace

std::string outside_series_name(uint64_t run_id) { return series_prefix + format_hash(run_id); }

void write_checkpoint(const std::filesystem::path& path, const CheckpointHeader& header,
                      const RunSpec& spec, Simulation& simulation,
                      const std::vector<Moments>& averages,
                      const std::function<void(const ByteSink&)>& series,
                      std::optional<OutsideSeries> outside, const WriteProgress& progress) {
  AtomicFile target(path);
  hdf5::File file = hdf5::File::create(target.temporary_path(), path, hdf5::Metadata::checksummed);
  file.set_attribute("format", uint64_t{outside ? 2U : 1U});
  if (outside) {
    file.set_attribute("series_bytes", outside->bytes);
    file.set_attribute("series_crc32", outside->crc32);
  }
  for (const auto& [name, member] : header_attributes) file.set_attribute(name, header.*member);
  uint64_t written = 0;
  const auto store = [&](const char* name, const std::function<void(const ByteSink&)>& produce) {
    BlobWriter blob(file, target, name, salt_of(header));
    produce([&](std::span<const std::byte> bytes) {
      blob.write(bytes);
      written += bytes.size();
      if (progress) progress(written, 0);
    });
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
  spec_ = parse_run_file(with_bare_bytes_disguised(read_whole_blob<std::string>(file_, "run_file")),
                         path_);
  find_moved_inputs(spec_, path_.parent_path());
}

Error Checkpoint::refusal(const std::string& reason) const { return cannot_resume(path_, reason); }

void Checkpoint::verify() {
  const std::optional<uint64_t> format = file_.integer_attribute("format");
  if (format > checkpoint_format) {
    throw refusal(fmt::format("its format {} is from a newer Tessera; this one reads up to {}",
                              format.value_or(0), checkpoint_format));
  }
  if (format < 1U || !file_.has("run_file")) {
    throw refusal("it is an HDF5 file, but not a Tessera checkpoint");
  }
  for (const auto& [name, member] : header_attributes) {
    header_.*member = file_.integer_attribute(name).value_or(0);
  }
  for (const char* name : {"run_file", "averages", "series", "state"}) {
    if (BlobReader(file_, name).matches_checksum(salt_of(header_))) continue;
    throw refusal(fmt::format("it is damaged: the checksum of /{} does not match", name));
  }
  if (format == 1U) return;
  outside_ = {file_.integer_attribute("series_bytes").value_or(0),
              file_.integer_attribute("series_crc32").value_or(0)};
  const FileHandle series = open_outside_series();
  if (!series) {
    warn("series.csv will lack the rows from before the checkpoint: the folder has lost them");
    return outside_.reset();
  }
  uint32_t checksum = 0;
  const bool whole = for_each_piece(
      series, outside_->bytes, piece_bytes,
      [&](std::span<const std::byte> piece) { checksum = add_to_checksum(checksum, piece); });
  if (whole && checksum == outside_->crc32) return;
  throw refusal(fmt::format("its series, {}, is damaged; remove that file to go on without it",
                            outside_series_name(header_.run_id)));
}

FileHandle Checkpoint::open_outside_series() const {
  return FileHandle(open((path_.parent_path() / outside_series_name(header_.run_id)).c_str(),
                         O_RDONLY | O_CLOEXEC));
}

std::vector<Moments> Checkpoint::averages() const {
  return read_whole_blob<std::vector<Moments>>(file_, "averages");
}

void Checkpoint::require_same_inputs(const Simulation& simulation, const RunRecord& now) const {
  for (const std::string& difference : differences(spec_.record, now)) throw refusal(difference);

  // 1.0 did not record a .prj, but its fields.h5 shows what that said.
  const std::filesystem::path fields = path_.parent_path() / "fields.h5";
  if (!spec_.record.plugin_sha256.empty() || !hdf5::is_hdf5(fields)) return;
  const hdf5::File stored = hdf5::File::open(fields);
  const std::optional<Georeference> then = read_georeference(stored);
  const std::optional<Georeference>& today = simulation.instance().provenance().georeference;
  if (stored.integer_attribute("run_id") == header_.run_id && then && today &&
      std::abs(then->cell_width_metres - today->cell_width_metres) >
          1e-9 * then->cell_width_metres) {
    throw refusal(
        "the inputs' cells have another size in metres now; has a .prj file changed or gone?");
  }
}

void Checkpoint::restore(Simulation& simulation, const RunRecord& now) const {
  require_same_inputs(simulation, now);
  const auto later = std::ranges::upper_bound(spec_.changes, header_.step, {}, &Change::step);
  apply_change(simulation, {.set = settings_until(header_.step, {spec_.changes.begin(), later},
                                                  spec_.triggers, spec_.record.triggers)});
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
  const std::span<std::byte> row_bytes = std::as_writable_bytes(std::span(row));
  if ((outside_ ? outside_->bytes : series.remaining()) % row_bytes.size() != 0) {
    throw refusal(fmt::format("this build of {} has other observables", spec_.model));
  }
  const auto give_row = [&] { take(static_cast<uint64_t>(row[0]), std::span(row).subspan(1)); };
  for (; series.remaining() > 0; give_row()) series.read(row_bytes);
  if (!outside_) return;
  const bool whole = for_each_piece(open_outside_series(), outside_->bytes, 4096 * row_bytes.size(),
                                    [&](std::span<const std::byte> rows) {
                                      for (; !rows.empty(); rows = rows.subspan(row_bytes.size())) {
                                        std::memcpy(row.data(), rows.data(), row_bytes.size());
                                        give_row();
                                      }
                                    });
  if (!whole) throw refusal("its series cannot be read");
}

}  // namespace tessera::host
