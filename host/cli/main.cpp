#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "host/base/error.hpp"
#include "host/base/module.hpp"
#include "host/catalog/loading/loader.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/ranks.hpp"
#include "host/front/console.hpp"
#include "host/front/location.hpp"
#include "host/worker/server.hpp"

namespace tessera::host {
namespace {

std::vector<Subcommand> all_subcommands() {
  return {
      list_command(),         //
      describe_command(),     //
      run_command(),          //
      gui_command(),          //
      sweep_command(),        //
      resume_command(),       //
      new_command(),          //
      import_command(),       //
      check_command(),        //
      check_child_command(),  //
      bench_command(),        //
  };
}

int run_program(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "probe") answer_probe(argv[2]);
  if (argc == 3 && std::string_view(argv[1]) == "probe-texts") answer_text_probe(argv[2]);
  // Passing `ulimit -f` is then a failed write, which is reported like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc == 2 && std::string_view(argv[1]) == "worker") return serve_window();
  const int status = dispatch(all_subcommands(), argc, argv);
  if (std::fflush(stdout) != 0) {
    throw failure(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
  return status;
}

}  // namespace
}  // namespace tessera::host

int main(int argc, char** argv) {
  using namespace tessera::host;
  set_log_sink(print_log);
  use_modules_of(own_installation());
  return run_on_ranks(std::span(argv, argc), [&] { return run_program(argc, argv); });
}
