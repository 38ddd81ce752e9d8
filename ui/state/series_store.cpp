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

double value_at_step(const SeriesStore& series, size_t column, double step) {
  const size_t row = std::clamp<size_t>(
      series.rows_until(static_cast<uint64_t>(std::max(0.0, step))), 1, series.size() - 1);
  const double share = (step - series.step(row - 1)) / (series.step(row) - series.step(row - 1));
  return std::lerp(series.value(row - 1, column), series.value(row, column), share);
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
