// The fuzz targets of model files, and of the patterns that are imported as such.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "compiled/generator.hpp"
#include "host/formats/text/unicode.hpp"
#include "host/formats/text/words.hpp"
#include "host/tools/import/ready.hpp"
#include "language/language.hpp"
#include "tessera/error.hpp"
#include "tests/fuzz/driver.hpp"

namespace tessera::host {
namespace {

using equations::Block;
using equations::Op;
using equations::Program;

// The back ends trust a block to stay within its cell's members, its halo and the rule's arrays.
void check_block(const Program& program, const Block& block, size_t members, int radius) {
  for (int index = 0; index < std::ssize(block.code); ++index) {
    const equations::Instruction& each = block.code[index];
    const auto is_below = [&](size_t count) { return static_cast<size_t>(each.index) < count; };
    for (const int operand : each.operands) {
      expect(operand >= -1 && operand < index);
      expect(operand < 0 || block.code[operand].wide == (each.wide || each.op == Op::narrow));
    }
    expect(std::isfinite(each.number) && each.op != Op::setting);
    if (each.op == Op::coefficient) expect(is_below(program.coefficients.outputs.size()));
    if (each.op == Op::total) expect(is_below(program.totals.size()));
    if (each.op != Op::load && each.op != Op::convolve) continue;
    expect(is_below(members));
    const int beyond = each.op == Op::convolve ? program.kernels.at(each.kernel).radius : 0;
    for (const int cells : each.offset) expect(std::abs(cells) + beyond <= radius);
  }
  for (const int output : block.outputs) expect(!block.code.at(output).wide);
}

void check_blocks(const Program& program) {
  const size_t fields = program.fields.size();
  size_t members = fields;
  for (const equations::Stage& stage : program.stages) {
    check_block(program, stage.update, members, stage.radius);
    for (const Block& wall : stage.beyond) check_block(program, wall, members, 0);
    members = stage.update.outputs.size();
  }
  expect(members == fields && program.start.outputs.size() == fields);
  expect(program.derive.outputs.size() == program.derived.size());
  expect(program.coefficients.outputs.size() <= equations::kMostCoefficients);
  check_block(program, program.start, 0, 0);
  check_block(program, program.derive, fields, program.stages.at(0).radius);
  check_block(program, program.measure, fields, program.stages.at(0).radius);
}

// No name or text may reach the compiler, so others in their place must change nothing.
void check_source(Program program) {
  const std::string source = equations::rule_source(program);
  program.name = program.summary = program.about = "";
  for (auto& each : program.parameters) each.name = each.help = each.unit = "";
  for (auto& each : program.observables) each.name = each.help = each.unit = "";
  for (auto* fields : {&program.fields, &program.derived}) {
    for (auto& each : *fields) each = {.is_integer = each.is_integer};
  }
  expect(equations::rule_source(program) == source);
}

void evaluate_on_the_host(const Program& program) {
  const equations::Setting setting = equations::default_setting(program);
  const std::vector<double> coefficients = equations::coefficients_of(program, setting);
  const std::vector<double> totals(program.totals.size(), 1);
  for (const auto& each : program.observables) equations::observe(each, coefficients, totals, 1, 1);
  for (const auto& each : program.kernels) equations::weight_of(each, coefficients, {1, 0, 0});
  equations::instability(program, setting);
}

// The message of its refusal, if any.
std::string read_model(std::string_view text) {
  try {
    const Program program = equations::read_program(text, "model.toml");
    check_blocks(program);
    check_source(program);
    evaluate_on_the_host(program);
    return "";
  } catch (const tessera::Error& error) {
    expect(error.status() == TESSERA_INVALID && is_utf8(error.what()));
    return error.what();
  }
}

// What is imported may be beyond the language's limits, but has no mistake in it.
void import_and_read(std::string_view pattern) {
  const std::string model = import_pattern(MemoryFile(pattern).path(), "model.toml").model.bytes;
  const std::string refusal = read_model(model);
  if (refusal.empty()) return;
  for (const char* limit : {"limit", "at most", "1 to "}) {
    if (refusal.find(limit) != std::string::npos) return;
  }
  std::fprintf(stderr, "%s\n%s\n", model.c_str(), refusal.c_str());
  std::abort();
}

// Mutations of a whole pattern seldom leave its XML whole. The length chooses the grid.
std::string pattern_around(std::string_view formula) {
  constexpr const char* extents[] = {"0 7 0 0 0 0", "0 7 0 3 0 0", "0 7 0 3 0 3"};
  constexpr const char* options[] = {"", "block_size_x='1' accuracy='low'", "accuracy='high'"};
  return text("<VTKFile type='ImageData'><RD><rule type='formula' wrap='", formula.size() % 2,
              "'><param name='timestep'>1</param><param name='k'>2</param>"
              "<formula number_of_chemicals='4' ",
              options[formula.size() / 3 % 3], "><![CDATA[", formula,
              "]]></formula></rule><initial_pattern_generator apply_when_loading='true'/></RD>"
              "<ImageData WholeExtent='",
              extents[formula.size() % 3],
              "'><Piece><PointData><DataArray type='Float32'/></PointData></Piece></ImageData>"
              "</VTKFile>");
}

// Mutations of a file seldom get past the parser. Here each byte chooses among a grammar's forms,
// in which $ stands for an expression, @ for an offset and & for a number along each axis.
class Grammar {
 public:
  explicit Grammar(std::string_view bytes) : bytes_(bytes), dimensions_(1 + choice(3)) {}

  std::string model() {
    std::string file = text("[model]\ndimensions = ", dimensions_, "\n");
    file += one_of({"", "integrator = 'heun'\n", "integrator = 'rk4'\n", "precision = 'double'\n"});
    file += one_of({"", "boundary = 'no-flux'\n", "boundary = 'closed'\n",
                    "boundary = {left = {u = '$'}, right = {v = {gradient = '$'}}}\n",
                    "boundary = {left = {m = '$', n = 1}, right = 'no-flux'}\n"});
    file += one_of({"equations = 'du/dt = $; dv/dt = $; next(n) = $; m = $'\n",
                    "equations = 'next(u) = $; next(v) = $; next(n) = $; m = $'\n"});
    file += one_of({"", "start = 'u = $; n = $; u = $'\n"});
    file += one_of({"", "[observables]\no = 'mean($)'\n", "[observables]\no = '$'\n"});
    file += one_of({"", "[fields.m]\nshown = true\n"});
    return file + "[fields.n]\ntype = 'integer'\n[parameters]\nk = 2\n";
  }

 private:
  size_t choice(size_t count) {
    if (bytes_.empty()) return 0;
    return static_cast<unsigned char>(std::exchange(bytes_, bytes_.substr(1))[0]) % count;
  }

  std::string one_of(std::initializer_list<std::string_view> forms) {
    std::string result;
    for (const char letter : std::data(forms)[choice(forms.size())]) {
      if (letter == '$') {
        result += expression();
      } else if (letter == '@' || letter == '&') {
        for (size_t axis = 0; axis < dimensions_; ++axis) {
          result += axis > 0 ? ", " : "";
          result += letter == '&' ? expression() : one_of({"0", "1", "-1", "2", "-15", "32"});
        }
      } else {
        result += letter;
      }
    }
    return result;
  }

  std::string expression() {
    // clang-format off
    return one_of({
        "u", "v", "n", "m", "k", "0", "1", "-1", "0.5", "3", "1e39", "1e-300", "t", "step", "x", "r",
        "width", "dt", "uniform()", "normal()", "noise()", "($ + $)", "($ - $)", "($ * $)", "($ / $)",
        "($ % $)", "($)^($)", "(-$)", "($ < $)", "($ or $)", "if($, $, $)", "sin($)", "floor($)",
        "log($)", "min($, $)", "($)[@]", "lap($)", "lap_iso($)", "d_dx($)", "div($ * grad($))",
        "grad($)^2", "advect($, &)", "convolve($, $, $)", "convolve($, exp(-r), k)", "mean($)",
        "max($)", "variance($)", "at($, &)"});
    // clang-format on
  }

  std::string_view bytes_;
  size_t dimensions_;
};

}  // namespace

void fuzz(std::string_view target, std::string_view bytes) {
  if (target == "model_file") {
    read_model(bytes);
  } else if (target == "model_grammar") {
    read_model(Grammar(bytes.substr(0, 256)).model());
  } else {
    import_and_read(target == "ready" ? std::string(bytes) : pattern_around(bytes));
  }
}

}  // namespace tessera::host
