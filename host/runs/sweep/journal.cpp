#include "host/runs/sweep/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/base/atomic_file.hpp"
#include "host/results/checkpoint/blob.hpp"
#include "host/runs/sweep/identity.hpp"

namespace tessera::host {
namespace {

// Format 1 is this line, a record with the sweep's identity, and a record for each RunResult.
constexpr std::string_view journal_signature = "tessera sweep journal, format 1\n";
constexpr size_t unversioned_length = journal_signature.size() - 2;
constexpr uint64_t journal_piece_bytes = uint64_t{1} << 18;

struct RecordHead {
  uint64_t bytes = 0;
  uint64_t checksum = 1;  ///< CRC-32, begun from 1
};

}  // namespace

Journal::Journal(std::filesystem::path file)
    : file_(std::move(file)), handle_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (!handle_ && errno == ENOSPC) throw write_failure();
  if (!handle_) throw bad_input(write_failure().what());
  size_ = std::filesystem::file_size(file_);
}

Journal::Journal(std::filesystem::path file, const std::string& identity, uint64_t runs,
                 bool replace)
    : Journal(std::move(file)) {
  offsets_.resize(runs);
  done_.resize(runs);
  if (replace || !take_up(identity)) begin(identity);
}

bool Journal::belongs_to(const std::filesystem::path& file, const std::string& identity) {
  Journal journal(file);
  return journal.read_identity() && sweep_difference(journal.identity_, identity).empty();
}

Error Journal::refusal(const std::string& cause) const {
  return bad_input(fmt::format("{} {}; choose another --out, or start afresh with --force",
                               file_.string(), cause));
}

std::optional<uint64_t> Journal::read_identity() {
  std::string signature(journal_signature.size(), '\0');
  if (size_ < signature.size()) return std::nullopt;
  read_bytes(0, std::as_writable_bytes(std::span(signature)));
  if (signature != journal_signature) {
    throw refusal(signature.starts_with(journal_signature.substr(0, unversioned_length))
                      ? "is from a newer Tessera"
                      : "is not a sweep's journal");
  }
  const std::optional<uint64_t> bytes = whole_record_at(signature.size());
  if (!bytes) return std::nullopt;
  const uint64_t start = signature.size() + sizeof(RecordHead);
  identity_.resize(*bytes);
  read_bytes(start, std::as_writable_bytes(std::span(identity_)));
  return start + *bytes;
}

bool Journal::take_up(const std::string& identity) {
  const std::optional<uint64_t> first = read_identity();
  if (!first && size_ > journal_signature.size() + sizeof(RecordHead) + identity.size())
    throw refusal("is damaged");
  if (!first) return false;
  const std::string difference = sweep_difference(identity_, identity);
  uint64_t offset = *first;
  while (const std::optional<uint64_t> bytes = whole_record_at(offset)) {
    const RunResult result = result_at(offset);
    if (difference.empty()) {
      offsets_.at(result.run) = offset;
      done_[result.run] = !result.failed();
    } else if (!result.failed()) {
      throw refusal("belongs to a different sweep: " + difference);
    }
    offset += sizeof(RecordHead) + *bytes;
  }
  if (identity_ != identity && done_count() == 0) return false;
  cut_at(offset);
  return true;
}

void Journal::begin(const std::string& identity) {
  is_new_ = true;
  identity_ = identity;
  cut_at(0);
  write_bytes(0, std::as_bytes(std::span(journal_signature)));
  size_ = journal_signature.size();
  append_record([&](const ByteSink& sink) { sink(std::as_bytes(std::span(identity))); });
  sync();
}

uint64_t Journal::done_count() const { return std::count(done_.begin(), done_.end(), true); }

void Journal::append(const RunResult& result) {
  const uint64_t offset = size_;
  append_record([&](const ByteSink& sink) { result.pack(sink); });
  offsets_.at(result.run) = offset;
  done_[result.run] = !result.failed();
  if (since_sync_.seconds() > 1) sync();
}

void Journal::sync() {
  if (fdatasync(handle_.get()) != 0 && errno != EINVAL) throw write_failure();
  since_sync_ = {};
}

RunResult Journal::read(uint64_t run) const { return result_at(offsets_.at(run)); }

std::optional<uint64_t> Journal::whole_record_at(uint64_t offset) const {
  RecordHead head;
  if (size_ - offset < sizeof head) return std::nullopt;
  read_bytes(offset, std::as_writable_bytes(std::span(&head, 1)));
  offset += sizeof head;
  if (head.bytes == 0 || head.bytes > size_ - offset) return std::nullopt;
  uint64_t checksum = RecordHead().checksum;
  Bytes piece;
  for (uint64_t done = 0; done < head.bytes; done += piece.size()) {
    piece.resize(std::min(journal_piece_bytes, head.bytes - done));
    read_bytes(offset + done, piece);
    checksum = add_to_checksum(checksum, piece);
  }
  return checksum == head.checksum ? std::optional(head.bytes) : std::nullopt;
}

RunResult Journal::result_at(uint64_t offset) const {
  RecordHead head;
  read_bytes(offset, std::as_writable_bytes(std::span(&head, 1)));
  const auto source = [this, start = offset + sizeof head](uint64_t at,
                                                           std::span<std::byte> bytes) {
    read_bytes(start + at, bytes);
  };
  if (head.bytes > journal_piece_bytes) return RunResult::unpack(head.bytes, source);
  Bytes whole(head.bytes);
  source(0, whole);
  return RunResult::unpacked(std::move(whole));
}

// The head comes last, and size_ moves only then, so a later record never lies behind a torn one.
void Journal::append_record(const std::function<void(const ByteSink&)>& produce) {
  RecordHead head;
  Bytes piece;
  const auto flush = [&] {
    write_bytes(size_ + sizeof head + head.bytes, piece);
    head = {head.bytes + piece.size(), add_to_checksum(head.checksum, piece)};
    piece.clear();
  };
  produce([&](std::span<const std::byte> bytes) {
    piece.insert(piece.end(), bytes.begin(), bytes.end());
    if (piece.size() >= journal_piece_bytes) flush();
  });
  flush();
  write_bytes(size_, std::as_bytes(std::span(&head, 1)));
  size_ += sizeof head + head.bytes;
}

void Journal::write_bytes(uint64_t offset, std::span<const std::byte> bytes) const {
  if (!write_all(handle_, bytes, offset)) throw write_failure();
}

void Journal::read_bytes(uint64_t offset, std::span<std::byte> bytes) const {
  if (read_all(handle_, bytes, offset)) return;
  throw failure(fmt::format("cannot read {}: {}", file_.string(),
                            errno != 0 ? std::strerror(errno) : "it was cut short while in use"));
}

void Journal::cut_at(uint64_t size) {
  if (size != size_ && ftruncate(handle_.get(), size) != 0) throw write_failure();
  size_ = size;
}

Error Journal::write_failure() const { return failure(cannot_write(file_, std::strerror(errno))); }

}  // namespace tessera::host
