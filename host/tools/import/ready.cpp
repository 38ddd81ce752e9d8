#include "host/tools/import/ready.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/base/names.hpp"
#include "host/catalog/spec/toml_text.hpp"
#include "host/formats/text/byte_reader.hpp"
#include "host/formats/text/words.hpp"
#include "host/tools/import/description.hpp"
#include "host/tools/import/formula.hpp"
#include "host/tools/import/overlays.hpp"

namespace tessera::host::ready {
namespace {

constexpr uint64_t largest_pattern_bytes = uint64_t{1} << 30;
constexpr uint64_t most_chemicals = 26;
constexpr double renders_in_a_run = 100;

const Element& rule_of(const VtkImage& image) {
  const Element* own = image.root().find("RD");
  if (own == nullptr)
    throw image.root().refusal("this is an image, but no pattern of Ready's: it has no <RD>");
  const Element& rule = own->child("rule");
  const std::string type = rule.word("type");
  if (type != "formula") {
    throw rule.refusal(
        fmt::format("only a rule of the type 'formula' can be converted; this one is {}",
                    type == "kernel"    ? "a whole OpenCL kernel"
                    : type == "inbuilt" ? "built into Ready"
                                        : excerpt(type)));
  }
  const Extents& size = image.size();
  if ((size[0] == 1 && size[1] > 1) || (size[1] == 1 && size[2] > 1)) {
    throw image.root()
        .child("ImageData")
        .refusal("a line must lie along x, and a plane along x and y");
  }
  return rule;
}

Accuracy accuracy_of(const Element& formula) {
  const std::string typed = formula.word_or("accuracy", "medium");
  if (typed == "medium") return Accuracy::medium;
  if (typed == "low" || typed == "high") return typed == "low" ? Accuracy::low : Accuracy::high;
  throw formula.refusal("the accuracy is low, medium or high, not " + excerpt(typed));
}

// With the top row first.
std::string as_npy(const std::vector<double>& values, const Extents& size, bool in_doubles) {
  std::string header = fmt::format(
      "{{'descr': '<f{}', 'fortran_order': False, 'shape': ({}{}, {}), }}", in_doubles ? 8 : 4,
      size[2] > 1 ? fmt::format("{}, ", size[2]) : "", size[1], size[0]);
  header.resize(117, ' ');  // so that the values begin at byte 128
  std::string bytes = std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n';
  const auto append = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (uint64_t row = 0; row < size[1] * size[2]; ++row) {
    const uint64_t y = row % size[1];
    const double* first = values.data() + (row - y + size[1] - 1 - y) * size[0];
    std::for_each(first, first + size[0], [&](double value) {
      in_doubles ? append(value) : append(static_cast<float>(value));
    });
  }
  return bytes;
}

class Conversion {
 public:
  Conversion(const VtkImage& image, std::filesystem::path out)
      : image_(image),
        rule_(rule_of(image)),
        pattern_(image.root().child("RD")),
        formula_(rule_.child("formula")),
        keywords_(image.size(), formula_.count("number_of_chemicals", most_chemicals),
                  accuracy_of(formula_), equations_),
        out_(std::move(out)) {}

  Import convert(const std::string& file_name) {
    read_parameters();
    const std::vector<Assignment> overlays = read_overlays();
    convert_formula(formula_, keywords_, equations_);
    const std::string start = start_with(overlays);
    const bool wraps = rule_.truth_or("wrap", true, "1");
    note_differences(wraps);
    if (keywords_.dimensions() == 3) note_slice();
    if (!inputs_.empty()) add_run_file();

    const Extents& size = image_.size();
    std::vector<std::string> sides(keywords_.dimensions());
    for (size_t axis = 0; axis < sides.size(); ++axis) sides[axis] = std::to_string(size[axis]);
    std::string text =
        fmt::format("[model]\nsummary = {}\nsize = [{}]\n{}steps = {}\n",
                    toml_string(rule_.word_or("name", "")), join(sides), spacings_, steps());
    if (!wraps) text += "boundary = \"no-flux\"\n";
    if (image_.has_doubles()) text += "precision = \"double\"\n";
    text += fmt::format("equations = {}\nstart = {}\nabout = {}\n", toml_lines(equations_.text()),
                        toml_lines(start), toml_lines(about(file_name)));
    if (!parameters_.empty()) text += "\n[parameters]\n" + parameters_;
    result_.model = {out_, text + field_styles()};
    return std::move(result_);
  }

 private:
  void note_differences(bool wraps) {
    if (!wraps) {
      result_.notes.emplace_back(
          "the walls are no-flux, while Ready repeats the cells at an edge, along x in blocks of "
          "four, so results near them differ");
    } else if (!std::ranges::all_of(image_.size(), std::has_single_bit<uint64_t>)) {
      result_.notes.emplace_back(
          "the grid is periodic, while Ready wraps only sides that are powers of two correctly");
    }
    if (const std::string kind = rule_.word_or("neighborhood_type", "vertex"); kind != "vertex")
      result_.notes.push_back("the neighborhood_type " + excerpt(kind) +
                              " is ignored, as in Ready");
  }

  // Ready writes a parameter into its kernel with eight decimals.
  double value_of(const Element& parameter, const std::string& name) {
    const double typed = parameter.number_in(parameter.text, name);
    const double used = parse_number(fmt::format("{:.8f}", typed)).value_or(typed);
    if (std::abs(used - typed) <= 1e-6 * std::abs(typed)) return typed;
    result_.notes.push_back(
        fmt::format("{} is {}, not {}, since Ready computes with eight decimals", name,
                    format_number(used), format_number(typed)));
    return used;
  }

  void read_parameters() {
    for (const Element& parameter : rule_.children) {
      if (parameter.name != "param") continue;
      const std::string name = parameter.word("name");
      if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_name_letter)) {
        throw parameter.refusal(excerpt(name) +
                                " cannot name a parameter: use letters, digits and _");
      }
      if (keywords_.parameter(name) || keywords_.chemical(name))
        throw parameter.refusal("the name " + excerpt(name) + " is used twice");
      const double value = value_of(parameter, name);
      const std::string own = keywords_.add_parameter(name);
      const bool is_spacing = own == "dt" || own == "dx";
      if (is_spacing && value <= 0) throw parameter.refusal(name + " must be at least 1e-8");
      if (own != name && !is_spacing)
        result_.notes.push_back(fmt::format("the parameter {} is called {}", name, own));
      (is_spacing ? spacings_ : parameters_) += fmt::format("{} = {}\n", own, toml_real(value));
    }
    if (!keywords_.parameter("timestep"))
      throw rule_.refusal("the rule has no parameter 'timestep'");
  }

  [[nodiscard]] const Element* generator() const {
    return pattern_.find("initial_pattern_generator");
  }

  [[nodiscard]] bool is_generated() const {
    return generator() != nullptr && generator()->truth_or("apply_when_loading", false, "true");
  }

  // A generator that Ready does not apply still gives a start for other sizes and seeds.
  std::vector<Assignment> read_overlays() {
    try {
      return generator() != nullptr ? convert_overlays(*generator(), keywords_)
                                    : std::vector<Assignment>{};
    } catch (const Error& error) {
      if (is_generated()) throw;
      result_.notes.push_back(fmt::format("the generator is left out ({})", error.what()));
      return {};
    }
  }

  std::string start_with(const std::vector<Assignment>& overlays) {
    std::string start;
    for (size_t chemical = 0; chemical < keywords_.chemicals().size(); ++chemical) {
      const std::string& field = keywords_.chemicals()[chemical].second.text;
      const auto first_use = std::ranges::find_if(overlays, [&](const Assignment& overlay) {
        return overlay.chemical == chemical || mentions(overlay.value.text, field);
      });
      const bool is_used = first_use != overlays.end();
      if (!is_generated()) add_input(field, stored(chemical));
      if (is_used && !mentions(first_use->value.text, field)) continue;
      Term below{"0"};
      if (is_generated() && !generator()->truth_or("zero_first", true, "false")) {
        const std::vector<double> values = stored(chemical);
        if (std::ranges::count(values, values[0]) == std::ssize(values)) {
          below = literal(values[0]);
        } else {
          // An input replaces all of a field's start, so what the overlays build on needs its own.
          if (is_used) below = {equations_.claim(field + "_stored")};
          if (is_used) start += below.text + " = 0\n";
          add_input(is_used ? below.text : field, values);
        }
      }
      start += fmt::format("{} = {}\n", field, below.text);
    }
    for (const Assignment& overlay : overlays) {
      const Term& field = keywords_.chemicals()[overlay.chemical].second;
      start += statement_text(field.text, overlay.value.text) + '\n';
    }
    return start;
  }

  [[nodiscard]] std::vector<double> stored(size_t chemical) const {
    return image_.values(keywords_.chemicals()[chemical].first, chemical);
  }

  [[nodiscard]] std::filesystem::path beside(const std::string& ending) const {
    return out_.parent_path() / (out_.stem().string() + ending);
  }

  void add_input(const std::string& field, const std::vector<double>& values) {
    const std::filesystem::path file = beside("-" + field + ".npy");
    result_.companions.push_back({file, as_npy(values, image_.size(), image_.has_doubles())});
    inputs_ += fmt::format("{} = {}\n", field, toml_string(file.filename().string()));
  }

  void add_run_file() {
    const std::filesystem::path file = beside("-run.toml");
    result_.companions.push_back(
        {file, fmt::format("model = {}\n\n[inputs]\n{}", toml_string(out_.filename().string()),
                           inputs_)});
    result_.notes.push_back(fmt::format(
        "the pattern starts from a stored image, which the run file {} gives to the model",
        file.filename().string()));
  }

  [[nodiscard]] const Element* setting(const char* name) const {
    const Element* settings = pattern_.find("render_settings");
    return settings != nullptr ? settings->find(name) : nullptr;
  }

  [[nodiscard]] double setting_or(const char* name, double absent) const {
    return setting(name) != nullptr ? setting(name)->number("value") : absent;
  }

  // The middle of a volume may be empty.
  void note_slice() {
    const Element* chosen = setting("slice_3D_axis");
    const std::string name = chosen != nullptr ? chosen->word("value") : "z";
    const double position = std::clamp(setting_or("slice_3D_position", 0.5), 0.0, 1.0);
    if (name != "x" && name != "y" && (name != "z" || position == 0.5)) return;
    const auto side = static_cast<double>(image_.size()[name[0] - 'x']);
    const double plane = std::min(std::floor(position * side), side - 1);
    result_.notes.push_back(fmt::format("for the plane that Ready shows, add --slice {}={}", name,
                                        format_number(name == "y" ? side - 1 - plane : plane)));
  }

  [[nodiscard]] uint64_t steps() const {
    return static_cast<uint64_t>(renders_in_a_run *
                                 std::clamp(setting_or("timesteps_per_render", 100), 10.0, 1000.0));
  }

  // Ready draws all chemicals on one scale, which was chosen for the active one.
  [[nodiscard]] std::string field_styles() const {
    const Element* active = setting("active_chemical");
    const size_t shown =
        keywords_.chemical(active != nullptr ? active->word("value") : "a").value_or(0);
    std::string text =
        fmt::format("\n[fields.{}]\nshown = true\n", keywords_.chemicals()[shown].second.text);
    const double low = setting_or("low", 0);
    const double high = setting_or("high", 1);
    if (low != high)
      text += fmt::format("range = [{}, {}]\n", toml_real(std::min(low, high)),
                          toml_real(std::max(low, high)));
    return text;
  }

  [[nodiscard]] std::string about(const std::string& file_name) const {
    const Element* description = pattern_.find("description");
    std::string text = description != nullptr ? plain_description(description->text) : "";
    text += fmt::format("{}Imported from the Ready pattern {}; its timestep is dt.\n",
                        text.empty() ? "" : "\n", file_name);
    for (const std::string& note : result_.notes) text += "Note: " + note + ".\n";
    return text;
  }

  const VtkImage& image_;
  const Element& rule_;
  const Element& pattern_;
  const Element& formula_;
  Equations equations_;
  Keywords keywords_;
  std::filesystem::path out_;
  // Lines of TOML.
  std::string spacings_;
  std::string parameters_;
  std::string inputs_;
  Import result_;
};

}  // namespace
}  // namespace tessera::host::ready

namespace tessera::host {

Import import_pattern(const std::filesystem::path& pattern, const std::filesystem::path& out) {
  const std::string bytes = read_bytes(pattern, ready::largest_pattern_bytes);
  try {
    const ready::VtkImage image(bytes);
    return ready::Conversion(image, out).convert(pattern.filename());
  } catch (const Error& error) {
    const bool has_line = std::string_view(error.what()).starts_with("line ");
    throw Error(error.kind(), pattern.string() + (has_line ? ", " : ": ") + error.what());
  }
}

}  // namespace tessera::host
