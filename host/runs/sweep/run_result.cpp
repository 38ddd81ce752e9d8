#include "host/runs/sweep/run_result.hpp"

#include <algorithm>
#include <bit>

namespace tessera::host {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(tessera_element) == 4);

template <typename Part>
concept PlainPart = std::is_arithmetic_v<Part> || std::is_enum_v<Part>;

// Format 1. `move` takes the parts to a record, or from one.
void move_result(auto& move, auto& result) {
  move(result.run, result.exit_status, result.error, result.steps, result.updates, result.hash,
       result.names, result.finals, result.time_means, result.time_variances, result.series,
       result.fields);
}

void move_additions(auto& move, auto& result) {
  move(result.finished, result.firings, result.arrays);
}

void move_array(auto& move, auto& array) { move(array.name, array.bin_edges, array.values); }

void move_sample(auto& move, auto& sample) {
  move(sample.element, sample.missing, sample.strip_cells, sample.strips);
}

struct RecordPacker {
  void operator()(const auto&... parts) { (put(parts), ...); }

  template <typename Part>
  void put(const Part& part) {
    if constexpr (PlainPart<Part>) {
      sink(std::as_bytes(std::span(&part, 1)));
    } else if constexpr (PlainPart<typename Part::value_type>) {
      put(uint64_t{part.size()});
      sink(std::as_bytes(std::span(part)));
    } else {
      put(uint64_t{part.size()});
      for (const auto& item : part) put(item);
    }
  }

  void put(const FieldSample& sample) { move_sample(*this, sample); }
  void put(const ArrayResult& array) { move_array(*this, array); }

  void put(const StoredSeries& series) {
    put(series.size);
    const uint64_t bytes = series.size * sizeof(double);
    Bytes piece;
    for (uint64_t offset = 0; offset < bytes; offset += piece.size()) {
      piece.resize(std::min(uint64_t{1} << 18, bytes - offset));
      series.bytes(offset, piece);
      sink(piece);
    }
  }

  const ByteSink& sink;
};

struct RecordUnpacker {
  void operator()(auto&... parts) { (get(parts), ...); }

  template <typename Part>
  void get(Part& part) {
    if constexpr (PlainPart<Part>) {
      source(skip(1, sizeof part), std::as_writable_bytes(std::span(&part, 1)));
    } else {
      uint64_t count = 0;
      get(count);
      require(count, 1);
      part.resize(count);
      if constexpr (PlainPart<typename Part::value_type>) {
        source(skip(count, sizeof part[0]), std::as_writable_bytes(std::span(part)));
      } else {
        for (auto& item : part) get(item);
      }
    }
  }

  void get(FieldSample& sample) { move_sample(*this, sample); }
  void get(ArrayResult& array) { move_array(*this, array); }

  void get(StoredSeries& series) {
    get(series.size);
    series.bytes = [from = source, start = skip(series.size, sizeof(double))](
                       uint64_t offset, std::span<std::byte> bytes) {
      from(start + offset, bytes);
    };
  }

  void require(uint64_t count, uint64_t bytes_each) const {
    if (count > (size - position) / bytes_each) throw failure("a run's record is cut short");
  }

  // Gives where they begin.
  uint64_t skip(uint64_t count, uint64_t bytes_each) {
    require(count, bytes_each);
    return std::exchange(position, position + count * bytes_each);
  }

  const BytesAt& source;
  uint64_t size;
  uint64_t position = 0;
};

}  // namespace

void RunResult::pack(const ByteSink& sink) const {
  RecordPacker packer{sink};
  move_result(packer, *this);
  move_additions(packer, *this);
}

RunResult RunResult::unpack(uint64_t size, const BytesAt& source) {
  RunResult result;
  RecordUnpacker unpacker{source, size};
  move_result(unpacker, result);
  result.is_from_1_0 = unpacker.position == size;
  if (!result.is_from_1_0) move_additions(unpacker, result);
  return result;
}

Bytes RunResult::packed() const {
  Bytes bytes;
  pack([&](std::span<const std::byte> part) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  });
  return bytes;
}

RunResult RunResult::unpacked(Bytes bytes) {
  const auto held = std::make_shared<const Bytes>(std::move(bytes));
  return unpack(held->size(), [held](uint64_t offset, std::span<std::byte> part) {
    std::copy_n(held->begin() + offset, part.size(), part.begin());
  });
}

}  // namespace tessera::host
