#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"

namespace tessera::host {

/// A file, and how the user wants it read.
struct InputFile {
  std::string field;           ///< or the parameter that names the file
  std::filesystem::path file;  ///< absolute; empty if a parameter or a scenario gives it
  // As they are typed, or empty. See input_options.
  std::string place, surround, mask, threshold, label, band, nodata;
  std::string format, columns, repeats, skip, encoding;

  bool operator==(const InputFile&) const = default;

  /// Takes the other's file and options, where it has them.
  void lay_over(const InputFile& other);

  /// For advice, such as "--columns graph=2,3".
  [[nodiscard]] std::string flag(std::string_view key, std::string_view value) const;
  [[nodiscard]] Error bad_option(std::string_view key, std::string_view text,
                                 std::string_view wanted) const;
};

enum InputKind : unsigned { field_input = 1, image_input = 2, graph_input = 4, table_input = 8 };

struct InputOption {
  const char* key;  ///< in a run file, and with "--" in front on the command line
  std::string InputFile::*member;
  unsigned kinds;  ///< the InputKinds that it applies to
  const char* form;
  const char* help;
};

/// The one list from which options are read, written, sent and explained.
inline constexpr std::array<InputOption, 12> input_options{{
    {"place", &InputFile::place, field_input, "FIELD=X,Y[,Z]",
     "Put that input's top left corner there in the grid; or FIELD=centre"},
    {"surround", &InputFile::surround, field_input, "FIELD=VALUE",
     "Fill the grid around a placed input (default: 0)"},
    {"mask", &InputFile::mask, field_input, "FIELD=black|white",
     "Take that colour of its picture as 1, and the other as 0"},
    {"threshold", &InputFile::threshold, field_input, "FIELD=VALUE",
     "Take its values from this one up as 1, and the rest as 0"},
    {"label", &InputFile::label, field_input, "FIELD=A[,B...]",
     "Take these of its values as 1, and the rest as 0"},
    {"band", &InputFile::band, field_input | image_input, "NAME=BAND",
     "The band to read, by its number from 1 or its name; for an image also R,G,B"},
    {"nodata", &InputFile::nodata, field_input, "FIELD=VALUE",
     "A value that stands for no data, though the file does not say so"},
    {"format", &InputFile::format, graph_input, "NAME=FORMAT",
     "A graph's format, such as edge-list, two-mode, adjacency-list or matrix"},
    {"columns", &InputFile::columns, graph_input, "NAME=A,B[,WEIGHT]",
     "The columns of a graph's edges, by their numbers from 1 or their names"},
    {"repeats", &InputFile::repeats, graph_input, "NAME=largest|sum",
     "The weight of an edge that is given several times (default: largest)"},
    {"skip", &InputFile::skip, graph_input | table_input, "NAME=N",
     "Leave out the first N lines of a graph or a table"},
    {"encoding", &InputFile::encoding, field_input | graph_input | table_input, "NAME=ENCODING",
     "A text file's encoding, such as windows-1251"},
}};

/// The trimmed parts of an option such as "2, 3". None if it is empty.
[[nodiscard]] std::vector<std::string> option_parts(std::string_view text);

/// The one of that name, which is added if there is none.
InputFile& input_named(std::vector<InputFile>& inputs, const std::string& name);

/// A file that is no field's input, with the options that `inputs` has under its name.
[[nodiscard]] InputFile with_options(const std::vector<InputFile>& inputs, const std::string& name,
                                     const std::filesystem::path& file);

}  // namespace tessera::host
