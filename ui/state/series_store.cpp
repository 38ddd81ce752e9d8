#include "ui/state/series_store.hpp"

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/names.hpp"
#include "host/formats/text/cell_splitter.hpp"
#include "host/formats/text/csv_writer.hpp"
#include "host/formats/text/text_file.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::ui {
namespace {

// A spreadsheet may have saved the file again, with another separator or with lines above.
host::CellSplitter read_header(host::LineReader& reader, const std::vector<std::string>& columns) {
  const auto same = [](std::string_view a, std::string_view b) {
    return host::lower_case(a) == host::lower_case(b);
  };
  for (std::string_view line; reader.number() < 10 && reader.next(line);) {
    for (const char separator : host::cell_separators) {
      host::CellSplitter splitter(separator);
      splitter.split(line);
      const std::vector<std::string_view>& cells = splitter.cells();
      if (std::equal(cells.begin(), cells.end(), columns.begin(), columns.end(), same)) {
        return host::CellSplitter(separator);
      }
    }
  }
  throw host::bad_input(reader.path().string() + " is not plotted: its columns must be " +
                        host::join(columns));
}

}  // namespace

SeriesStore::SeriesStore(size_t columns, size_t capacity)
    : columns_(columns), capacity_(std::max(capacity, 32 * columns)) {}

void SeriesStore::add(uint64_t step, std::span<const double> row) {
  if (!steps_.empty() && step < steps_.back()) return;
  if (steps_.empty() || step > steps_.back()) steps_.push_back(step);
  values_.resize(steps_.size() * columns_);
  std::copy_n(row.begin(), columns_, values_.end() - columns_);
  if (steps_.size() >= capacity_) thin();
}

void SeriesStore::forget_after(uint64_t step) {
  steps_.resize(rows_until(step));
  values_.resize(steps_.size() * columns_);
}

size_t SeriesStore::rows_until(uint64_t step) const {
  return std::upper_bound(steps_.begin(), steps_.end(), step) - steps_.begin();
}

std::vector<size_t> SeriesStore::extreme_rows(size_t end) const {
  std::vector<size_t> rows{0};
  for (size_t first = 0; first < end;) {
    const size_t after = std::min(end, rows_until(steps_[first] | (stretch_ - 1)));
    for (size_t column = 0; column < columns_; ++column) {
      size_t lowest = first;
      size_t highest = first;
      for (size_t row = first; row < after; ++row) {
        if (value(row, column) < value(lowest, column)) lowest = row;
        if (value(row, column) > value(highest, column)) highest = row;
      }
      rows.insert(rows.end(), {lowest, highest});
    }
    first = after;
  }
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

void SeriesStore::thin() {
  const size_t old_rows = size() / 2;
  const uint64_t most_stretches = capacity_ / 8 / std::max<size_t>(1, columns_) - 1;
  while ((steps_[old_rows] - steps_[0]) / stretch_ >= most_stretches) stretch_ *= 2;

  std::vector<size_t> kept = extreme_rows(old_rows);
  for (size_t row = old_rows; row < size(); ++row) kept.push_back(row);
  for (size_t row = 0; row < kept.size(); ++row) {
    steps_[row] = steps_[kept[row]];
    for (size_t column = 0; column < columns_; ++column) {
      values_[row * columns_ + column] = value(kept[row], column);
    }
  }
  steps_.resize(kept.size());
  values_.resize(kept.size() * columns_);
}

void write_series(const std::filesystem::path& file, const SeriesStore& series,
                  const std::vector<host::Observable>& scalars, uint64_t last_step) {
  host::CsvWriter writer(file);
  writer.text("step");
  for (const host::Observable& observable : scalars) writer.text(observable.name);
  writer.end_row();
  for (size_t row = 0, end = series.rows_until(last_step); row < end; ++row) {
    writer.integer(static_cast<int64_t>(series.step(row)));
    for (size_t column = 0; column < series.columns(); ++column) {
      writer.number(series.value(row, column));
    }
    writer.end_row();
  }
  writer.commit();
}

// Line by line rather than as a Table, since a long run's file need not fit in memory.
SeriesStore read_series(const std::filesystem::path& file,
                        const std::vector<host::Observable>& scalars) {
  std::vector<std::string> columns = host::names_of(scalars);
  columns.insert(columns.begin(), "step");
  host::LineReader reader(file);
  host::CellSplitter splitter = read_header(reader, columns);
  SeriesStore series(scalars.size());
  std::vector<double> row;
  for (std::string_view line; reader.next(line);) {
    splitter.split(line);
    row.clear();
    for (const std::string_view cell : splitter.cells()) {
      const std::optional<double> number = host::parse_cell_number(cell, splitter.separator());
      if (!number) throw reader.error(host::excerpt(cell) + " is not a number");
      row.push_back(*number);
    }
    if (row.empty()) continue;
    if (row.size() != columns.size() || !(row[0] >= 0 && row[0] < 0x1p63)) {
      throw reader.error("a row must be a step and a number for each observable");
    }
    series.add(static_cast<uint64_t>(row[0]), std::span(row).subspan(1));
  }
  return series;
}

}  // namespace tessera::ui
