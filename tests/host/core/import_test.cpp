// Patterns are imported and run, and their cells compared with what Ready's rules say.
#include <fmt/format.h>
#include <zlib.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "host/base/names.hpp"
#include "host/catalog/spec/run_file.hpp"
#include "host/tools/import/ready.hpp"
#include "tests/host/core/fixtures.hpp"

namespace tessera::host {
namespace {

/// Of a cell by Ready's indices, in which y runs upwards.
using CellValue = std::function<double(double x, double y, double z)>;

struct ReadyPattern {
  std::string formula = "delta_a = 1;";
  std::array<int, 3> size = {8, 4, 1};
  std::string options;  ///< of <formula>
  std::string rule = "name='Trial' type='formula'";
  std::string parameters = "<param name='timestep'> 0.25 </param><param name='k'>3</param>";
  std::string extras;  ///< in <RD>
  CellValue a = [](double x, double y, double z) { return x + 10 * y + 100 * z; };
  std::string encoding;  ///< attributes of <VTKFile>
  std::string arrays;    ///< by default doubles as text: a, and 5 for b
  std::string appended;

  [[nodiscard]] std::vector<double> cells(const CellValue& value, bool from_the_top = false) const {
    std::vector<double> all;
    for (int z = 0; z < size[2]; ++z) {
      for (int y = 0; y < size[1]; ++y) {
        for (int x = 0; x < size[0]; ++x)
          all.push_back(value(x, from_the_top ? size[1] - 1 - y : y, z));
      }
    }
    return all;
  }

  [[nodiscard]] std::string text() const {
    std::string plain = "<DataArray type='Float64' NumberOfComponents='2' format='ascii'>";
    for (const double value : cells(a)) plain += fmt::format("{} 5 ", value);
    return fmt::format(
        "<VTKFile type='ImageData' {}><RD>{}<rule {}>{}\n"
        "<formula number_of_chemicals='2' {}><![CDATA[{}]]></formula></rule></RD>\n"
        "<ImageData WholeExtent='0 {} 0 {} 0 {}'><Piece><PointData>{}</PointData></Piece>"
        "</ImageData>{}</VTKFile>",
        encoding, extras, rule, parameters, options, formula, size[0] - 1, size[1] - 1, size[2] - 1,
        arrays.empty() ? plain + "</DataArray>" : arrays, appended);
  }
};

class Importing : public CommandTest {
 protected:
  Importing() { setenv("TESSERA_KERNELS", "interpreted", 1); }

  Import converted(const std::string& text) const {
    return import_pattern(folder_.write("trial.vti", text), folder_ / "trial.toml");
  }

  static LoadedModel model_of(const Import& imported) {
    return load_unprobed(test::plugin_file("equations"),
                         {.source = {imported.model.path, imported.model.bytes}});
  }

  /// The cells of a and b.
  std::array<std::vector<double>, 2> after(uint64_t steps, const ReadyPattern& pattern) const {
    const Import imported = converted(pattern.text());
    folder_.write("trial.toml", imported.model.bytes);
    for (const ImportedFile& file : imported.companions) folder_.write(file.path, file.bytes);
    RunSpec spec;
    if (!imported.companions.empty()) spec = read_run_file(imported.companions.back().path);
    const LoadedModel model = model_of(imported);
    WholeSimulation simulation(model, make_setup(model.descriptor(), spec));
    if (steps > 0) (void)simulation.step(steps, nullptr);
    const auto read = [&](const char* name) {
      return values_of(simulation, index_of(model.descriptor().fields, name).value());
    };
    return {read("a"), read("b")};
  }

  void expect_after(uint64_t steps, const ReadyPattern& pattern, const CellValue& a,
                    const CellValue& b) const {
    SCOPED_TRACE(pattern.formula + pattern.extras + pattern.encoding);
    const auto found = after(steps, pattern);
    for (int chemical = 0; chemical < 2; ++chemical) {
      const std::vector<double> wanted = pattern.cells(chemical == 0 ? a : b, true);
      ASSERT_EQ(found[chemical].size(), wanted.size());
      for (size_t cell = 0; cell < wanted.size(); ++cell)
        ASSERT_NEAR(found[chemical][cell], wanted[cell], 1e-9) << "ab"[chemical] << cell;
    }
  }

  std::string refusal_of(const std::string& text) const {
    return refusal([&] { (void)converted(text); });
  }
};

CellValue all_at(double value) {
  return [value](double, double, double) { return value; };
}

std::string overlays_of(const std::string& overlays, const std::string& options = "") {
  return fmt::format(
      "<initial_pattern_generator apply_when_loading='true' {}>{}</initial_pattern_generator>",
      options, overlays);
}

TEST_F(Importing, NorthIsUpAndTheGridWraps) {
  for (const std::array<int, 3> size : {std::array{8, 1, 1}, {8, 4, 1}, {8, 4, 4}}) {
    const ReadyPattern pattern{"a = a_un2w; b = x_pos + 10 * y_pos + 100 * z_pos;", size};
    expect_after(
        1, pattern,
        [&](int x, int y, int z) {
          return pattern.a((x + 7) % 8, (y + 2) % size[1], (z + 1) % size[2]);
        },
        [&](double x, double y, double z) { return x / 8 + 10 * y / size[1] + 100 * z / size[2]; });
  }
}

TEST_F(Importing, WithoutWrapACellAtAWallIsItsOwnNeighbour) {
  const ReadyPattern pattern{.formula = "b = a_ne;", .rule = "type='formula' wrap='0'"};
  expect_after(1, pattern, pattern.a, [&](int x, int y, int) {
    return pattern.a(std::min(x + 1, 7), std::min(y + 1, 3), 0);
  });
  EXPECT_THAT(converted(pattern.text()).model.bytes, HasSubstr("Note: the walls are no-flux"));
}

// Each is exact on a polynomial. Where it is not, its error tells the stencils apart.
TEST_F(Importing, StencilsDifferentiatePolynomials) {
  struct Case {
    const char* keyword;
    int dimensions;
    std::array<int, 3> powers;
    double expected;
    const char* accuracy = "medium";
  };
  constexpr double h = 0.5;
  // clang-format off
  const Case cases[] = {
      {"laplacian", 1, {2}, 2}, {"laplacian", 2, {0, 2}, 2}, {"laplacian", 3, {0, 0, 2}, 2},
      {"laplacian", 2, {2, 2}, 0, "low"}, {"laplacian", 2, {2, 2}, 2 * h * h / 3},
      {"laplacian", 3, {2, 0, 2}, 2 * h * h / 3, "low"}, {"laplacian", 1, {4}, 2 * h * h},
      {"laplacian", 1, {2}, 2, "high"}, {"laplacian", 1, {4}, 0, "high"},
      {"laplacian", 2, {2}, 2, "high"}, {"laplacian", 2, {0, 4}, 0, "high"},
      {"laplacian", 2, {2, 2}, 0, "high"},
      {"bilaplacian", 1, {4}, 24}, {"bilaplacian", 2, {0, 4}, 24}, {"bilaplacian", 2, {2, 2}, 8},
      {"bilaplacian", 3, {0, 0, 4}, 24}, {"bilaplacian", 3, {0, 2, 2}, 8},
      {"trilaplacian", 1, {6}, 720}, {"trilaplacian", 2, {4, 2}, 144},
      {"trilaplacian", 3, {2, 2, 2}, 48},
      {"x_gradient", 1, {1}, 1}, {"y_gradient", 2, {0, 1}, 1}, {"z_gradient", 3, {0, 0, 1}, 1},
      {"y_gradient", 2, {0, 1}, 1, "high"}, {"y_gradient", 2, {0, 3}, 0, "high"},
      {"y_deriv2", 2, {0, 2}, 2}, {"x_deriv2", 2, {4}, 0, "high"},
      {"y_deriv3", 2, {0, 3}, 6}, {"z_deriv3", 3, {0, 0, 3}, 6, "high"},
      {"gradient_mag_squared", 3, {0, 1}, 1}, {"gaussian", 1, {2}, h * h}, {"gaussian", 2, {}, 1},
      {"sobelN", 2, {0, 1}, 8 * h}, {"sobelW", 2, {1}, -8 * h}, {"sobelSE", 2, {0, 1}, -6 * h}};
  // clang-format on
  for (const Case& each : cases) {
    ReadyPattern pattern{fmt::format("b = {}_a;", each.keyword),
                         {7, each.dimensions > 1 ? 7 : 1, each.dimensions > 2 ? 7 : 1},
                         fmt::format("accuracy='{}'", each.accuracy)};
    pattern.parameters += "<param name='dx'>0.5</param>";
    pattern.a = [&](double x, double y, double z) {
      return std::pow(h * (x - 3), each.powers[0]) * std::pow(h * (y - 3), each.powers[1]) *
             std::pow(h * (z - 3), each.powers[2]);
    };
    const std::vector<double> b = after(1, pattern)[1];
    EXPECT_NEAR(b[b.size() / 2], each.expected, 1e-9) << pattern.formula << &each - cases;
  }
}

TEST_F(Importing, StatementsRunInOrderAndStencilsSeeTheOldState) {
  const ReadyPattern pattern{R"(
      float4 old = a;
      a = 2 * a;  delta_a = a + b;  a += 1;
      delta_b = a - old;  delta_b *= k;  delta_b -= a_e;)"};
  expect_after(
      1, pattern, [&](int x, int y, int) { return 2.5 * pattern.a(x, y, 0) + 1 + 0.25 * 5; },
      [&](int x, int y, int) {
        return 5 + 0.25 * (3 * (pattern.a(x, y, 0) + 1) - pattern.a((x + 1) % 8, y, 0));
      });
}

TEST_F(Importing, AFormulaMeansWhatItDoesInC) {
  // With a = 2 and b = 5.
  const std::pair<const char*, double> cases[] = {
      {"b = 7 / 2 + 7 % 4 + 1 / 2.0f - -7 / 2;", 9.5},
      {"b = b - (a - k) - b / (a * a) / a;", 5.375},
      {"b = -pow(-a, 2.0f) + pow(a, -1.0f) + pow(pow(a, k), a);", 60.5},
      {"b = fmod(-b, a) + round(-2.5f) + trunc(-2.7f) + sign(-a) + fabs(-b);", -2},
      {"b = step(a, a) + step(b, a) + mix(a, b, 0.5f) + clamp(b, 0.0f, k);", 7.5},
      {"b = smoothstep(1.0f, b, a) + exp2(k) + log2(a) + rsqrt(4.0f) + mad(a, b, k);", 22.65625},
      {"b = select(a, k, isgreater(b, a)) + (a > b || !(k == 3) ? 10 : 20);", 23},
      {"float n = log(-a); b = clamp(n, k, b) + fmax(n, 1.0f) + fmin(n, a) + fmax(b, n);", 11},
      {"b = (a < b) + (a < b == k < a);", 1},
      {"float w[3] = {1, a}; for (int i = 0; i < 3; i++) b += w[i] * (i + 1);", 10},
      {"if (a > k) b = 1; else if (a > 1) { float a = 7; b *= a; } else b = 2; b += a;", 37},
      {"float t = 2, a_1 = 3, pi = 4; a += 0; b = t * a_1 * pi + M_PI_F;", 24 + std::numbers::pi},
      {"b = 1; // a backslash \\\n b = 2;\n /* b = 3;\n b = 4; */", 1}};
  for (const auto& [formula, expected] : cases) {
    expect_after(1, {.formula = formula, .options = "block_size_x='1'", .a = all_at(2)}, all_at(2),
                 all_at(expected));
  }
}

TEST_F(Importing, TheModelFileReadsLikeThePattern) {
  const std::string model =
      converted(ReadyPattern{.formula = "// Growth\nfloat4 r = k*a*(1.0f-a); // logistic\n"
                                        "delta_a += r + 0.5f*laplacian_a;",
                             .extras = "<description>A &lt;b>front&lt;/b></description>"}
                    .text())
          .model.bytes;
  EXPECT_THAT(model, AllOf(HasSubstr("\n# Growth\nr = k * a * (1 - a)  # logistic\n"
                                     "da/dt = r + 0.5 * lap9(a)\n"),
                           HasSubstr("\nA front\n"), HasSubstr("[parameters]\nk = 3")));
}

TEST_F(Importing, ALongStatementIsBrokenIntoLines) {
  ReadyPattern pattern{.formula = "b = 0", .a = all_at(2)};
  for (int term = 0; term < 40; ++term) pattern.formula += " - (a - k) * b";
  pattern.formula += ";";
  expect_after(1, pattern, all_at(2), all_at(200));
  EXPECT_THAT(converted(pattern.text()).model.bytes, HasSubstr("* b\n    - (a - k) * b"));
}

TEST_F(Importing, OverlaysAreLaidInOrder) {
  const std::string two_points = "<point3D x='0.25' y='0.25' z='0'/><point3D x='0.5' y='1' z='0'/>";
  const std::string centre = "<point3D x='0.5' y='0.25' z='0.5'/>";
  const auto overlay = [](char chemical, const std::string& parts) {
    return fmt::format("<overlay chemical='{}'>{}</overlay>", chemical, parts);
  };
  const auto way = [](double x, double y) {
    return ((x / 8 - 0.25) * 0.25 + (y / 4 - 0.25) * 0.75) / 0.625;
  };
  const std::pair<std::string, CellValue> fills[] = {
      {"<parameter name='k'/>", all_at(3)},
      {"<linear_gradient val1='1' val2='-2'>" + two_points + "</linear_gradient>",
       [&](double x, double y, double) { return 1 - 3 * way(x, y); }},
      {"<sine phase='1' amplitude='2'>" + two_points + "</sine>",
       [&](double x, double y, double) {
         return 2 * std::sin(2 * std::numbers::pi * way(x, y) - 1);
       }},
      {"<radial_gradient val1='1' val2='3'>" + two_points + "</radial_gradient>",
       [](double x, double y, double) { return 1 + 2 * std::hypot(x - 2, y - 1) / std::sqrt(13); }},
      {"<gaussian height='2' sigma='0.25'>" + centre + "</gaussian>",
       [](double x, double y, double) {
         return 2 * std::exp(-std::pow(std::hypot(x - 4, y - 1, 0.5), 2) / 8);
       }}};
  for (const auto& each : fills) {
    const CellValue& fill = each.second;
    const std::string overlays =
        overlay('a', "<add/><everywhere/>" + each.first) +
        overlay('b',
                "<subtract/><other_chemical chemical='a'/><pixel x='2' y='3' z='9'/>"
                "<rectangle>" +
                    two_points + "</rectangle>") +
        overlay('a', "<divide/><constant value='4'/><circle radius='0.25'>" + centre + "</circle>");
    expect_after(
        0, {.extras = overlays_of(overlays)},
        [&](double x, double y, double) {
          return fill(x, y, 0) / (std::hypot(x - 4, y - 1) < 2 ? 4 : 1);
        },
        [&](double x, double y, double) {
          return -fill(x, y, 0) *
                 ((x >= 2 && x <= 4 && y >= 1 ? 1 : 0) + (x == 2 && y == 3 ? 1 : 0));
        });
  }
}

TEST_F(Importing, OverlaysBuildOnTheImageOnlyIfAsked) {
  const std::string doubled =
      "<overlay chemical='a'><multiply/><constant value='2'/><everywhere/></overlay>";
  const CellValue stored = ReadyPattern().a;
  expect_after(0, {.extras = overlays_of(doubled)}, all_at(0), all_at(0));
  expect_after(
      0, {.extras = overlays_of(doubled, "zero_first='false'")},
      [&](double x, double y, double z) { return 2 * stored(x, y, z); }, all_at(5));
  expect_after(0,
               {.extras = "<initial_pattern_generator>" + doubled + "</initial_pattern_generator>"},
               stored, all_at(5));
}

TEST_F(Importing, WhiteNoiseFillsItsRange) {
  const std::vector<double> a = after(
      0, {.size = {64, 64, 1},
          .extras = overlays_of("<overlay chemical='a'><overwrite/><white_noise low='-1' high='3'/>"
                                "<everywhere/></overlay>")})[0];
  EXPECT_NEAR(std::ranges::min(a), -0.99, 0.01);
  EXPECT_NEAR(std::ranges::max(a), 2.99, 0.01);
  EXPECT_NEAR(std::reduce(a.begin(), a.end()) / 4096, 1, 5 * 4 / std::sqrt(12 * 4096));
}

std::string in_base64(const std::string& bytes) {
  std::string text;
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    const unsigned two = uint8_t(bytes[bit / 8]) << 8 | uint8_t(bytes[bit / 8 + 1]);
    text +=
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[two >> (10 - bit % 8) &
                                                                           63];
  }
  return text.append((4 - text.size() % 4) % 4, '=');
}

/// The ways in which VTK stores an array, one for each number below 48.
struct VtkEncoding {
  int number;
  bool doubles = (number & 1) != 0;
  bool big_endian = (number & 2) != 0;
  bool long_header = (number & 4) != 0;
  bool packed = (number & 8) != 0;
  bool is_inline = number < 16;
  bool raw = number >= 32;

  template <class Number>
  [[nodiscard]] std::string bytes_of(Number value) const {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
    if (big_endian) std::ranges::reverse(bytes);
    return bytes;
  }

  [[nodiscard]] std::string stored(const std::vector<double>& values) const {
    constexpr size_t block = 56;
    const auto word = [&](uint64_t n) { return long_header ? bytes_of(n) : bytes_of(uint32_t(n)); };
    std::string data;
    for (const double value : values) data += doubles ? bytes_of(value) : bytes_of(float(value));
    if (!packed) return raw ? word(data.size()) + data : in_base64(word(data.size()) + data);
    std::string header =
        word((data.size() + block - 1) / block) + word(block) + word(data.size() % block);
    std::string blocks;
    for (size_t at = 0; at < data.size(); at += block) {
      Bytef room[2 * block];
      uLongf length = sizeof room;
      compress(room, &length, reinterpret_cast<Bytef*>(&data[at]),
               std::min(block, data.size() - at));
      header += word(length);
      blocks.append(room, room + length);
    }
    return raw ? header + blocks : in_base64(header) + in_base64(blocks);
  }

  [[nodiscard]] ReadyPattern pattern() const {
    ReadyPattern made{.size = {8, number % 3 > 0 ? 4 : 1, number % 3 > 1 ? 2 : 1}};
    made.encoding =
        fmt::format("byte_order='{}Endian' header_type='UInt{}' {}", big_endian ? "Big" : "Little",
                    long_header ? 64 : 32, packed ? "compressor='vtkZLibDataCompressor'" : "");
    std::string tail;
    for (const char name : {'b', 'a'}) {
      const std::string data = stored(made.cells(name == 'a' ? made.a : all_at(5)));
      made.arrays += fmt::format(
          "<DataArray type='Float{}' Name='{}' format='{}' offset='{}'>\n {}\n</DataArray>",
          doubles ? 64 : 32, name, is_inline ? "binary" : "appended", tail.size(),
          is_inline ? data : "");
      tail += data;
    }
    if (!is_inline) {
      made.appended = fmt::format("<AppendedData encoding=\"{}\">\n _{}\n</AppendedData>",
                                  raw ? "raw" : "base64", tail);
    }
    return made;
  }
};

TEST_F(Importing, ReadsTheImageInEveryEncoding) {
  for (int number = 0; number < 48; ++number) {
    ReadyPattern pattern = VtkEncoding{number}.pattern();
    expect_after(0, pattern, pattern.a, all_at(5));
    EXPECT_EQ(converted(pattern.text()).model.bytes.find("\"double\"") != std::string::npos,
              number % 2 == 1);
    pattern.size[0] = 16;
    EXPECT_THAT(refusal_of(pattern.text()), HasSubstr("cut off or damaged"));
  }
}

TEST_F(Importing, RefusesAFormulaWithTheLineAndTheReason) {
  const std::pair<std::string, const char*> cases[] = {
      {"a = b.x;", "the lanes of a vector"},
      {"a = (float4)(1, 2, 3, 4);", "a value for each lane"},
      {"#define N 3", "the preprocessor"},
      {"while (a > 0) a -= 1;", "begins with 'while'"},
      {"for (int i = 0; i < k; i++) a += 1;", "must be a constant"},
      {"for (int i = 0; i < 1; ) ;", "')'"},
      {"for (int i = 0; i < 1; i += 0) ;", "too long to unroll"},
      {"a = b > 0;", "1 or -1"},
      {"a = (a > 0 ? (b > 0 ? 1 : 2) : 3) / 2;", "a division of integers"},
      {"a = (int) b;", "a cast to int"},
      {"a = 010;", "the number '010'"},
      {"a = erf(b);", "the function 'erf'"},
      {"a = index_x;", "'index_x' is no parameter"},
      {"k = 1;", "'k' is assigned"},
      {"float w[2]; a = w[2];", "outside its array"},
      {"float w; a = w;", "before it has a value"},
      {"float w = a;", "changes no chemical"},
      {"a = " + std::string(500, '('), "nested too deeply"}};
  for (const auto& [formula, reason] : cases) {
    EXPECT_THAT(refusal_of(ReadyPattern{"\n" + formula}.text()),
                AllOf(HasSubstr("trial.vti, line 3: "), HasSubstr(reason)));
  }
}

TEST_F(Importing, RefusesOtherPatternsWithTheReason) {
  const std::pair<std::string, const char*> cases[] = {
      {ReadyPattern{.rule = "type='kernel'"}.text(), "a whole OpenCL kernel"},
      {ReadyPattern{.rule = "type='formula' wrap='true'"}.text(), "write wrap=\"1\""},
      {ReadyPattern{.size = {1, 8, 1}}.text(), "must lie along x"},
      {ReadyPattern{.parameters = ""}.text(), "no parameter 'timestep'"},
      {ReadyPattern{.parameters = "<param name='k'>0,5</param>"}.text(), "not '0,5'"},
      {ReadyPattern{.parameters = "<param name='k = 1&#10;j'>1</param>"}.text(), "cannot name"},
      {ReadyPattern{.extras = overlays_of("<overlay chemical='a'><perlin_noise/></overlay>")}
           .text(),
       "<perlin_noise> cannot be converted"},
      {ReadyPattern().text().substr(0, 200), "cut off"},
      {"<!DOCTYPE v [<!ENTITY e 'e'>]><VTKFile/>", "entity declarations"},
      {"<VTKFile type='UnstructuredGrid'/>", "on a mesh"},
      {"<VTKFile type='ImageData'><ImageData WholeExtent='0 1 0 1 0 0'/></VTKFile>", "no <RD>"}};
  for (const auto& [text, reason] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(reason));
}

TEST_F(Importing, SaysWhereItDiffersFromWhatWasTyped) {
  ReadyPattern pattern{.formula = "b = size * small * 1e8;", .size = {6, 4, 1}};
  pattern.parameters += "<param name='size'>2</param><param name='small'>1.4e-8</param>";
  expect_after(1, pattern, pattern.a, all_at(2));
  EXPECT_THAT(converted(pattern.text()).notes,
              ElementsAre(HasSubstr("size is called size_1"), HasSubstr("eight decimals"),
                          HasSubstr("powers of two"), HasSubstr("trial-run.toml")));
}

TEST_F(Importing, NamesThePlaneThatReadyShows) {
  const ReadyPattern pattern{.size = {8, 8, 4},
                             .extras =
                                 "<render_settings><slice_3D_axis value='y'/>"
                                 "<slice_3D_position value='0.25'/></render_settings>"};
  EXPECT_THAT(converted(pattern.text()).notes.front(), HasSubstr("--slice y=5"));
}

TEST_F(Importing, NamesAndTextStayText) {
  const std::string hostile =
      "''' \"\"\" \\ \\u0041 */ #include \"x\"; $(id)\n[parameters]\nevil = 1";
  const ReadyPattern pattern{
      .formula = "b = 1; // ''' \"\"\" \\n db/dt = 9\n /* a = 7\n next(a) = 7\n ''' */",
      .rule = "type='formula' name='\"&#10;steps = 1 \\'",
      .extras = "<description><![CDATA[" + hostile + "]]></description>"};
  expect_after(1, pattern, pattern.a, all_at(1));
  const LoadedModel model = model_of(converted(pattern.text()));
  EXPECT_EQ(model.descriptor().summary, "\"\nsteps = 1 \\");
  EXPECT_THAT(model.descriptor().about, HasSubstr(hostile));
  EXPECT_FALSE(index_of(model.descriptor().parameters, "evil"));
}

TEST_F(Importing, TheCommandReplacesNothingWithoutConsent) {
  const std::string name = "it's \"a\" \\ b";
  folder_.write(name + ".vti", ReadyPattern().text());
  folder_.write(name + "-b.npy", "mine");
  EXPECT_THAT(complaint({"import", name + ".vti"}), HasSubstr("-b.npy already exists"));
  EXPECT_EQ(file_contents(folder_ / (name + "-b.npy")), "mine");
  EXPECT_FALSE(exists(folder_ / (name + ".toml")));
  EXPECT_THAT(complaint({"import", name + ".vti", "--out", name + ".vti", "--force"}),
              HasSubstr("ends in .toml"));
  EXPECT_EQ(tessera({"import", name + ".vti", "--force"}).exit_status, 0);
  EXPECT_EQ(json_of({"run", name + "-run.toml", "--steps", "4", "--backend",
                     "cpu"})["observables"]["mean_a"],
            3.5 + 15 + 1);
}

TEST_F(Importing, TheCommandWritesNoModelThatWouldBeRefused) {
  folder_.write("long.vti", ReadyPattern{"for (int i = 0; i < 600; i++) a = sin(a);"}.text());
  EXPECT_THAT(complaint({"import", "long.vti"}),
              AllOf(HasSubstr("nothing was written"), HasSubstr("the limit is")));
  EXPECT_FALSE(exists(folder_ / "long.toml"));
}

}  // namespace
}  // namespace tessera::host
