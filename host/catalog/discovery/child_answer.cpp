#include "host/catalog/discovery/child_answer.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "host/formats/text/words.hpp"

namespace tessera::host {

std::string last_words(const ProcessResult& result) {
  const std::string_view errors = trim(result.errors);
  return errors.empty() ? "" : "; it said " + excerpt(errors.substr(errors.rfind('\n') + 1));
}

FileHandle open_answer_channel() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  FileHandle channel(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return channel;
}

}  // namespace tessera::host
