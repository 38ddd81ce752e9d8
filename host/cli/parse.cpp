#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "host/base/error.hpp"
#include "host/base/names.hpp"
#include "host/cli/arguments.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

Option plugins_option() {
  return {"--plugins", "DIR", "Look for plugins here first", Option::Count::repeated};
}

void declare(CLI::App& app, const Option& option) {
  const bool positional = !option.name.starts_with('-');
  if (!positional && option.value.empty()) {
    app.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = app.add_option(option.name)->description(option.help);
  declared->type_name(option.value)->required(option.count == Option::Count::required);
  if (!positional) {
    declared->take_all();
  } else if (option.count == Option::Count::repeated) {
    declared->expected(0, -1)->allow_extra_args()->take_all();
  }
}

void collect(const CLI::App& app, const Option& option, Arguments& arguments) {
  for (const std::string& value : app.get_option(option.name)->results()) {
    arguments.add(option.name, value);
  }
}

void refuse_strays(const CLI::App& app, const Options& options) {
  std::vector<std::string> names = names_of(options);
  std::erase_if(names, [](const std::string& name) { return !name.starts_with('-'); });
  for (const std::string& stray : app.remaining()) {
    if (stray == "--") continue;
    const std::string name = stray.substr(0, stray.find('='));
    const std::string see_help = "see 'tessera " + app.get_name() + " --help'";
    if (!stray.starts_with('-')) {
      const bool is_setting = name != stray && index_of(options, "--set");
      throw bad_input("unexpected " + excerpt(stray) + "; " +
                      (is_setting ? "put --set before each KEY=VALUE" : see_help));
    }
    throw bad_input("unknown option " + excerpt(name) + "; " +
                    (nearest_name(name, names) ? suggest(name, names) : see_help));
  }
}

[[noreturn]] void refuse_command(const CLI::App& app, std::vector<Subcommand> subcommands) {
  if (app.remaining().empty()) throw bad_input("a command is needed\n" + app.help());
  std::erase_if(subcommands, [](const Subcommand& command) { return command.summary.empty(); });
  const std::string name = app.remaining().front();
  if (name.starts_with('-')) throw bad_input(excerpt(name) + " must follow a command, such as run");
  throw bad_input("unknown command " + excerpt(name) + "; " + suggest(name, names_of(subcommands)));
}

}  // namespace

int dispatch(const std::vector<Subcommand>& subcommands, int argc, char** argv) {
  CLI::App app("A workbench for simulations on lattices and networks", "tessera");
  app.set_version_flag("--version", "tessera " TESSERA_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  declare(app, plugins_option());
  for (const Subcommand& command : subcommands) {
    CLI::App* declared = app.add_subcommand(command.name, command.summary);
    declared->group(command.summary.empty() ? "" : "Commands");
    for (const Option& option : command.options + Options{plugins_option()})
      declare(*declared, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string name =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw bad_input(error.what() + ("; see 'tessera " + name + "--help'"));
  }
  if (app.get_subcommands().empty() || !app.remaining().empty()) refuse_command(app, subcommands);

  const CLI::App& chosen = *app.get_subcommands().front();
  const Subcommand& command = subcommands.at(index_of(subcommands, chosen.get_name()).value_or(0));
  const Options options = command.options + Options{plugins_option()};
  refuse_strays(chosen, options);
  Arguments arguments;
  collect(app, plugins_option(), arguments);
  for (const Option& option : options) collect(chosen, option, arguments);
  return command.run(arguments);
}

}  // namespace tessera::host
