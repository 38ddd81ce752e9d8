#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/formats/text/input_file.hpp"
#include "host/formats/text/remarks.hpp"
#include "tessera/abi/input.h"

namespace tessera::host {

/// A CSV file with a header.
struct Table {
  std::vector<std::string> columns;  ///< trimmed, and by default in lower case
  std::vector<std::string> cells;    ///< trimmed, row by row
  std::vector<double> numbers;       ///< each cell as a number, NaN where it is none
  std::vector<std::uint64_t> lines;  ///< each row's line in the file
  Remarks remarks;
};

struct TableRules {
  bool keeps_case = false;       ///< of the columns' names
  bool rows_have_names = false;  ///< a last row of a name and empty cells is then no footer
  bool may_be_large = false;     ///< memory is the limit, as there may be a row for each node
  bool ids_have_hashes = false;  ///< below the header, only "# " begins a comment
};

/// Finds the separator and the header by itself; see docs/input-files.md.
[[nodiscard]] Table read_table(const InputFile& input, TableRules rules = {});
[[nodiscard]] inline Table read_table(const std::filesystem::path& path) {
  return read_table(InputFile{.file = path});
}

/// A table as plugins see it. It points into the Table, which must outlive it.
class TableView {
 public:
  explicit TableView(const Table& table);
  TableView(const TableView&) = delete;
  TableView& operator=(const TableView&) = delete;

  [[nodiscard]] const tessera_table& abi() const { return abi_; }

 private:
  std::vector<const char*> columns_;
  std::vector<const char*> cells_;
  tessera_table abi_;
};

}  // namespace tessera::host
