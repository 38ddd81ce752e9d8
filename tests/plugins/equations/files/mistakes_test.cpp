// What is said of a model file that is wrong, or too large.
#include <gmock/gmock.h>

#include <algorithm>

#include "language/language.hpp"
#include "tessera/error.hpp"
#include "tests/plugins/equations/files/model_text.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string complaint_about(const std::string& file) {
  try {
    equations::read_program(file, "m.toml");
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TESSERA_INVALID);
    EXPECT_LE(std::string_view(error.what()).size(), 1020);
    return error.what();
  }
  return "(no complaint)";
}

/// The file has an @ before the letter that the caret must point at.
void expect_mistake(std::string file, const std::string& cause) {
  SCOPED_TRACE(file);
  const std::size_t place = file.find('@');
  file.erase(place, 1);
  const std::size_t first = file.substr(0, place).rfind('\n') + 1;
  const auto column = std::ranges::count_if(file.substr(first, place - first),
                                            [](char byte) { return (byte & 0xC0) != 0x80; });
  const auto line = 1 + std::ranges::count(file.substr(0, place), '\n');
  const std::string said = complaint_about(file);
  EXPECT_THAT(said, StartsWith(text("m.toml:", line, ':', column + 1, ": ")));
  EXPECT_THAT(said, HasSubstr(cause));
  EXPECT_THAT(said, testing::EndsWith(
                        text("\n  ", file.substr(first, file.find_first_of("\r\n", place) - first),
                             "\n  ", std::string(column, ' '), '^')));
}

struct Mistake {
  const char* typed;
  const char* cause;
};

// clang-format off
constexpr Mistake kInEquations[] = {
    {"du/dt = u @u", "write u * u"},
    {"du/dt = 2@u", "write 2 * u"},
    {"du/dt = @Du(1 - u)", "write Du * ("},
    {"du/dt = @Duu", "Du * u?"},
    {"du/dt = α² · @laplacian(u)", "did you mean 'lap'?"},
    {"du/dt = @Sin(u)", "did you mean 'sin'?"},
    {"du/dt = @ln(u)", "did you mean 'log'?"},
    {"du/dt = @dx(u)", "did you mean 'd_dx'?"},
    {"du/dt = lap @u", "write lap(u)"},
    {"du/dt = @lap * u", "write lap(...)"},
    {"du/dt = @Δu", "did you mean lap(u)?"},
    {"du/dt = @laplacian_u", "did you mean lap(u)?"},
    {"du/dt = @u_xx", "did you mean d2_dx2(u)?"},
    {"dv/dt = @dv/dx", "d_dx(v)"},
    {"du/dt = @du * u", "did you mean 'Du'?"},
    {"du/dt = @alhpa", "did you mean 'α'?"},
    {"du/dt = u * @v", "'v' has no equation and no value"},
    {"du/dt = @i * u", "two real ones"},
    {"du/dt = d²@u/dx²", "d2_dx2(u)"},
    {"du/dt = sin^2@(u)", "write sin(...)^2"},
    {"du/dt = 2 * @[u + 1]", "round ones"},
    {"du/dt = @e^u", "exp("},
    {"du/dt = @noise", "write noise()"},
    {"du/dt = np@.exp(u)", "without a dot"},
    {"du/dt = @\\nabla^2 u", "not LaTeX"},
    {"du/dt = u @// growth", "a comment begins with #"},
    {"du/dt = 1 @if u else 0", "if(condition, a, b)"},
    {"du/dt = u > 0 @? 1 : 0", "if(condition, a, b)"},
    {"du/dt = if(u @= 1, 0, 1)", "write =="},
    {"du/dt = @|u|", "abs("},
    {"du/dt = 0@,5", "comma"},
    {"du/dt = @1e999", "too large"},
    {"du/dt = lap@(u\ndv/dt = 1", "never closed"},
    {"du/dt = u@)", "closes nothing"},
    {"du/dt = u @+\ndv/dt = 1", "a value is missing after '+'"},
    {"du/dt = u + @* u", "a value is missing before '*'"},
    {"u@' = 1", "du/dt"},
    {"@d²u/dt² = lap(u)", "as two"},
    {"@du/dx = 1", "a statement begins with"},
    {"du/dt = @atan2(u)", "takes 2 arguments, not 1"},
    {"du/dt = @uniform(0, 1)", "a + (b - a) * uniform()"},
    {"du/dt = @d_dz(u)", "needs dimensions = 3"},
    {"du/dt = @sum6(u)", "sum4 or sum8"},
    {"du/dt = u@[1]", "two numbers"},
    {"du/dt = u[1]@[0]", "one bracket"},
    {"du/dt = u[@Du, 0]", "whole number"},
    {"du/dt = @grad(u)", "vector"},
    {"du/dt = div(@u)", "needs a vector"},
    {"du/dt = convolve(u, @u, 2)", "r and parameters alone"},
    {"du/dt = convolve(u, 1, @u)", "parameters alone"},
    {"du/dt = @mean(normal())", "random numbers"},
    {"du/dt = @max(u - mean(u))", "over the grid"},
    {"@next(u) = noise()", "belongs in a d/dt"},
    {"next(u) = 1\nnext(v) = @next(u)", "only before the ="},
    {"du/dt = 1\n@du/dt = 2", "already has an equation, on line 3"},
    {"du/dt = 1\n@u = 2", "belong in start"},
    {"du/dt = 1\n@Du = 2", "is a parameter"},
    {"du/dt = a\na = b\nb = @a", "a -> b -> a"},
    {"du/dt = 1\nunused = @w", "'w' has no equation"},
    {"@dtime/dt = 1", "is taken"}};

constexpr Mistake kInKeys[] = {
    {"@intergrator = 'rk4'", "did you mean 'integrator'?"},
    {"integrator = @'rk5'", "did you mean 'rk4'?"},
    {"precision = @'float'", "choose from single, double"},
    {"@D = 1", "parameters go under [parameters]"},
    {"[@paramters]", "did you mean 'parameters'?"},
    {"[@start]\nu = 1", "belongs in [model]"},
    {"[[@change]]", "belongs in a run file"},
    {"start = @1", "statements in quotes"},
    {"start = @\"\"\"\nu = 1\n[parameters]", "never closed"},
    {"[parameters]\nα = 1\nα = @2", "already there"},
    {"name = @'a/b'", "cannot be a name"},
    {"dimensions = @4", "from 1 to 3"},
    {"dimensions = 2\nsize = @[1, 2, 3]", "a list of 2"},
    {"size = [8, @0]", "whole number from 1"},
    {"dt = @0", "above 0"},
    {"dt = @'0.1'", "without quotes"},
    {"dt = @nan", "finite"},
    {"dt = @.1", "as in 0.5"},
    {"integrator = @euler", "go in quotes"},
    {"name = @“heat”", "curly"},
    {"@dt = 1\n[parameters]\ndt = 2", "keep one"},
    {"start = '@u0 = 1'", "nothing uses it; did you mean 'u'?"},
    {"start = '@du/dt = 1'", "only assignments"},
    {"start = 'u = @noise()'", "use normal()"},
    {"start = 'u = @mean(x)'", "start cannot use"},
    {R"(start = "u = \u03C0\t+\n @w")", "'w' has no equation"},
    {"start = \"\"\"\r\nu = 1 + \\\r\n  @w\r\n\"\"\"", "'w' has no equation"},
    {"[parameters]\n@start = 'u = 1'", "move it above [parameters]"},
    {"[parameters]\n@steps = 5", "move it above [parameters]"},
    {"[parameters]\n@width = 5", "is taken"},
    {"[parameters]\nα = 1\n@alpha = 2", "is taken"},
    {"[parameters]\n@feed-rate = 5", "letters, digits and _"},
    {"[parameters]\na = { value = @3, range = [0, 2] }", "outside its range"},
    {"[parameters]\na = { value = 1, range = @[2, 0] }", "low below high"},
    {"[parameters]\na = { value = 1, @min = 0 }", "choose from value, range"},
    {"[parameters]\na = @{ help = '' }", "needs a value"},
    {"[parameters]\nfeed = 1\n[presets.p]\n@fed = 2", "did you mean 'feed'?"},
    {"[fields.@U]", "did you mean 'u'?"},
    {"[fields.u]\npalette = @'viridus'", "did you mean 'viridis'?"},
    {"[fields.@u]\ntype = 'integer'", "use next(u)"},
    {"[observables]\na = '@u'", "differs from cell to cell"},
    {"[observables]\n@time = 't'", "every run has"},
    {"boundary = @'dirichlet'", "choose from periodic, no-flux"},
    {"[model.boundary]\n@left = { u = 1 }", "right cannot be periodic"},
    {"[model.boundary]\nleft = @1", "left = { u = 1 }"},
    {"[model.boundary]\n@front = 'no-flux'", "choose from left, right, top, bottom"},
    {"[model.boundary]\nleft = { @v = 1 }\nright = {}", "'v' is no field"},
    {"[model.boundary]\nleft = { u = '@lap(u)' }\nright = {}", "cannot look at neighbours"}};
// clang-format on

TEST(Mistakes, InEquationsGetTheirLineACaretAndAdvice) {
  for (const auto& [typed, cause] : kInEquations)
    expect_mistake(file_with(typed, "[parameters]\nDu = 1\nα = 2"), cause);
}

TEST(Mistakes, InKeysGetTheirLineACaretAndAdvice) {
  for (const auto& [typed, cause] : kInKeys)
    expect_mistake(file_with("du/dt = lap(u)", typed), cause);
  expect_mistake("[@model]\nsize = 4\n", "needs equations");
  expect_mistake("[model]\n@equations = 'u_t = 1'\n", "du/dt");
  expect_mistake("[model]\nequations = \"du/dt = 1@\ndv/dt = 1\"\n", "between \"\"\"");
  EXPECT_THAT(complaint_about("[model]\n# caf\xE9"), StartsWith("m.toml:2:6: this is not UTF-8"));
}

TEST(Mistakes, AMessageIsShortAndCannotSteerATerminal) {
  const std::string said = complaint_about(
      file_with("du/dt = 0", R"(start = ")" + copies(300, "u=1;") + R"(\u001B[2J")"));
  EXPECT_THAT(said, HasSubstr("'?' has no meaning"));
  EXPECT_EQ(said.find('\x1B'), std::string::npos);
}

TEST(Limits, AreAllowedInFullAndRefusedBeyond) {
  const auto expect_limit = [](int most, const std::function<std::string(int)>& file) {
    SCOPED_TRACE(file(2));
    EXPECT_EQ(complaint_about(file(most)), "(no complaint)");
    EXPECT_THAT(complaint_about(file(most + 1)), HasSubstr(std::to_string(most)));
  };
  const auto with_entries = [](const char* table, const char* entry) {
    return [=](int n) { return file_with("du/dt = 0", table + copies(n, entry)); };
  };
  expect_limit(64, [](int n) { return file_with("next(" + copies(n, "a") + ") = 0"); });
  expect_limit(64,
               [](int n) { return file_with("du/dt=" + copies(n, "(") + "u" + copies(n, ")")); });
  expect_limit(32, [](int n) { return file_with(copies(n, "du$/dt = 0\n")); });
  expect_limit(512, [](int n) { return file_with(copies(n, "a$ = u\n") + "du/dt = 0"); });
  expect_limit(32, [](int n) { return file_with(text("du/dt = u[", n, ", 0]")); });
  expect_limit(32, [](int n) { return file_with(text("du/dt = convolve(u, 1, ", n, ")")); });
  expect_limit(16, [](int n) { return file_with("du/dt = 0" + copies(n, "+convolve(u,r+$,1)")); });
  expect_limit(256, [](int n) { return file_with("du/dt = 0" + copies(n, " + uniform()")); });
  expect_limit(128, with_entries("[parameters]\n", "p$ = 1\n"));
  expect_limit(256, with_entries("[presets]\n", "p$ = {}\n"));
  expect_limit(16, with_entries("[observables]\n", "o$ = 'max(u + $)'\n"));
}

TEST(Limits, BoundWhatAShortFileCanExpandTo) {
  std::string chain = "du/dt = a500\na0 = u\n";
  std::string doubling = "du/dt = a24\na0 = u\n";
  for (int link = 1; link <= 500; ++link) chain += text('a', link, " = -sin(a", link - 1, ")\n");
  for (int link = 1; link <= 24; ++link)
    doubling += text('a', link, " = sum26(sin(a", link - 1, "))\n");
  EXPECT_THAT(complaint_about(file_with(chain)), HasSubstr("nested too deeply"));
  EXPECT_THAT(complaint_about(file_with(doubling, "dimensions = 3")), HasSubstr("too large"));
  EXPECT_THAT(complaint_about(file_with("du/dt = u" + copies(2000, " * u"))), HasSubstr("chain"));
  EXPECT_THAT(complaint_about(file_with("du/dt = 0", copies(5000, "a.") + "a = 1")),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(complaint_about(file_with("du/dt = 0", std::string(256 << 10, '#'))),
              HasSubstr("256 KiB"));
}

}  // namespace
}  // namespace tessera::test
