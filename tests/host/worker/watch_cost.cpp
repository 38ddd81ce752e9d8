// Measures what watching costs a run: the time that the worker takes for it while it is asked for
// 60 frames a second, against the stepping time of `tessera run`. It needs no display.
#include <fmt/format.h>

#include <algorithm>

#include "host/base/timing.hpp"
#include "host/catalog/discovery/catalog.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"
#include "host/front/location.hpp"
#include "tests/host/worker/watcher.hpp"

namespace {

using namespace tessera;

constexpr uint64_t viewport_side = 1000;

double unwatched_seconds(const host::RunSpec& spec, const std::string& backend) {
  host::Command command{{host::own_installation().program(), "run", spec.model, "--json",
                         "--backend", backend, "--steps", std::to_string(spec.steps.value_or(0))}};
  for (const host::Setting& setting : spec.parameters) {
    command.arguments.insert(command.arguments.end(),
                             {"--set", setting.name + "=" + setting.value});
  }
  const host::ProcessResult result = host::run_process(command, host::Seconds(600));
  const std::string key = "\"seconds\":";
  const size_t at = result.output.find(key);
  if (at == std::string::npos) throw host::failure(result.errors);
  return std::stod(result.output.substr(at + key.size()));
}

double watched_seconds(const std::filesystem::path& plugin, const host::RunSpec& spec,
                       const std::string& backend, double& frames_per_second) {
  test::Watcher watcher(plugin, spec, backend);
  const host::InstanceInfo& info = watcher.info;
  const host::request::Look look{{info.shown_field(), 0, 0, info.picture_width, info.picture_height,
                                  std::min(info.picture_width, viewport_side),
                                  std::min(info.picture_height, viewport_side)}};
  watcher.ask(look);
  const host::Instant begun = host::now();
  watcher.send(host::request::Pace{.running = true});
  host::Instant next_look = begun;
  uint64_t looks = 1;
  while (!watcher.paused_itself && !watcher.status.finished) {
    if (watcher.frames == looks && host::now() >= next_look) {
      watcher.send(look);
      ++looks;
      next_look = std::max(next_look + host::frame_time, host::now());
    }
    watcher.listen(watcher.frames == looks ? next_look - host::now() : host::Seconds(1));
  }
  const double seconds = (host::now() - begun).count();
  frames_per_second = static_cast<double>(watcher.frames - 1) / seconds;
  return seconds;
}

void measure(const std::vector<std::string>& words) {
  if (words.size() < 3)
    throw host::bad_input("usage: watch_cost cpu|cuda MODEL STEPS [KEY=VALUE...]");
  const std::string& backend = words[0];
  host::RunSpec spec{.model = words[1], .steps = host::parse_whole_number(words[2], "STEPS", 1)};
  for (size_t index = 3; index < words.size(); ++index) {
    spec.parameters.push_back(host::parse_setting(words[index], "watch_cost"));
  }
  const std::filesystem::path plugin =
      host::discover_plugins({}, host::own_installation()).find(spec.model).file;
  double frames_per_second = 0;
  const double plain =
      host::median_of(host::usual_timings, [&] { return unwatched_seconds(spec, backend); });
  const double watched = host::median_of(host::usual_timings, [&] {
    return watched_seconds(plugin, spec, backend, frames_per_second);
  });
  fmt::print("{} on {}: {:.3f} s alone, {:.3f} s watched at {:.0f} frames/s: it costs {:.1f}%\n",
             spec.model, backend, plain, watched, frames_per_second, 100 * (1 - plain / watched));
}

}  // namespace

int main(int count, char** arguments) {
  try {
    measure({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
