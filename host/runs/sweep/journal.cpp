#include "host/runs/sweep/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "host/formats/text/words.hpp"
#include "host/runs/sweep/grid.hpp"

namespace tessera::host {
namespace {

constexpr std::string_view journal_signature = "tessera sweep journal, format 1\n";
constexpr size_t unversioned_length = journal_signature.size() - 2;

struct RecordHead {
  uint64_t bytes = 0;
  uint64_t checksum = 0;
};

uint64_t record_checksum(std::span<const std::byte> payload) {
  return crc32_z(1, reinterpret_cast<const Bytef*>(payload.data()), payload.size());
}

// The first line that one has and the other lacks.
std::string first_difference(const std::string& earlier, const std::string& now) {
  const std::vector<std::string> old_lines = split_list(earlier, '\n');
  const std::vector<std::string> new_lines = split_list(now, '\n');
  const auto only_in = [](const auto& lines, const auto& others) {
    const auto found = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
      return std::find(others.begin(), others.end(), line) == others.end();
    });
    return found == lines.end() ? std::string() : "`" + found->substr(0, 200) + "`";
  };
  const std::string had = only_in(old_lines, new_lines);
  const std::string has = only_in(new_lines, old_lines);
  if (had.empty()) return has.empty() ? "its settings are in another order" : "it lacks " + has;
  return has.empty() ? "it has " + had : fmt::format("it has {} where this one has {}", had, has);
}

}  // namespace

Journal::Journal(std::filesystem::path file, const std::string& identity, uint64_t runs,
                 bool replace)
    : file_(std::move(file)),
      handle_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      offsets_(runs),
      done_(runs) {
  if (!handle_ && errno == ENOSPC) throw write_failure();
  if (!handle_) throw bad_input(write_failure().what());
  size_ = std::filesystem::file_size(file_);
  if (replace || !take_up(identity)) begin(identity);
}

bool Journal::take_up(const std::string& identity) {
  const auto refusal = [&](const std::string& cause) {
    return bad_input(fmt::format("{} {}; choose another --out, or start afresh with --force",
                                 file_.string(), cause));
  };
  std::string signature(journal_signature.size(), '\0');
  if (!read_bytes(0, std::as_writable_bytes(std::span(signature)))) return false;
  if (signature != journal_signature) {
    throw refusal(signature.starts_with(journal_signature.substr(0, unversioned_length))
                      ? "is from a newer Tessera"
                      : "is not a sweep's journal");
  }
  uint64_t offset = signature.size();
  const std::optional<Bytes> first = record_at(offset);
  if (!first && size_ > offset + sizeof(RecordHead) + identity.size()) throw refusal("is damaged");
  if (!first) return false;
  const std::string earlier(reinterpret_cast<const char*>(first->data()), first->size());
  offset += sizeof(RecordHead) + first->size();

  while (std::optional<Bytes> record = record_at(offset)) {
    const uint64_t next = offset + sizeof(RecordHead) + record->size();
    const RunResult result = RunResult::unpacked(std::move(*record));
    if (earlier == identity) {
      offsets_.at(result.run) = offset;
      done_[result.run] = !result.failed();
    } else if (!result.failed()) {
      throw refusal("belongs to a different sweep: " + first_difference(earlier, identity));
    }
    offset = next;
  }
  if (earlier == identity) cut_at(offset);
  return earlier == identity;
}

void Journal::begin(const std::string& identity) {
  is_new_ = true;
  cut_at(0);
  append_bytes(std::as_bytes(std::span(journal_signature)));
  append_record(std::as_bytes(std::span(identity)));
  sync();
}

uint64_t Journal::done_count() const { return std::count(done_.begin(), done_.end(), true); }

void Journal::append(const RunResult& result) {
  const uint64_t offset = size_;
  append_record(result.packed());
  offsets_.at(result.run) = offset;
  done_[result.run] = !result.failed();
  if (since_sync_.seconds() > 1) sync();
}

void Journal::sync() {
  if (fdatasync(handle_.get()) != 0 && errno != EINVAL) throw write_failure();
  since_sync_ = {};
}

RunResult Journal::read(uint64_t run) const {
  std::optional<Bytes> record = record_at(offsets_.at(run));
  if (!record) throw failure(fmt::format("{} was damaged while in use", file_.string()));
  return RunResult::unpacked(std::move(*record));
}

std::optional<Bytes> Journal::record_at(uint64_t offset) const {
  RecordHead head;
  if (!read_bytes(offset, std::as_writable_bytes(std::span(&head, 1)))) return std::nullopt;
  if (head.bytes == 0 || head.bytes > size_ - offset) return std::nullopt;
  Bytes payload(head.bytes);
  if (!read_bytes(offset + sizeof head, payload) || record_checksum(payload) != head.checksum) {
    return std::nullopt;
  }
  return payload;
}

void Journal::append_record(std::span<const std::byte> payload) {
  const uint64_t before = size_;
  const RecordHead head{payload.size(), record_checksum(payload)};
  try {
    append_bytes(std::as_bytes(std::span(&head, 1)));
    append_bytes(payload);
  } catch (const Error&) {
    size_ = before;  // a later record must not lie behind a torn one
    throw;
  }
}

void Journal::append_bytes(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(handle_.get(), bytes.data(), bytes.size(), size_);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw write_failure();
    bytes = bytes.subspan(count);
    size_ += count;
  }
}

bool Journal::read_bytes(uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(handle_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      throw failure(fmt::format("cannot read {}: {}", file_.string(), std::strerror(errno)));
    }
    if (count == 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

void Journal::cut_at(uint64_t size) {
  if (size != size_ && ftruncate(handle_.get(), size) != 0) throw write_failure();
  size_ = size;
}

Error Journal::write_failure() const {
  return failure(fmt::format("cannot write {}: {}", file_.string(), std::strerror(errno)));
}

}  // namespace tessera::host
