#include "host/catalog/spec/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

Condition Condition::parse(std::string_view text) {
  const size_t begin = std::min(text.find_first_of("<>=!"), text.size());
  const size_t end = std::min(text.find_first_not_of("<>=!", begin), text.size());
  const std::string_view name = trim(text.substr(0, begin));
  const std::string_view sign = text.substr(begin, end - begin);
  std::string digits(trim(text.substr(end)));
  std::erase(digits, '_');
  const double threshold = parse_number(digits).value_or(NAN);
  constexpr std::array<std::string_view, 6> signs{"<", "<=", ">", ">=", "==", "!="};
  if (name.empty() || std::ranges::count(signs, sign) == 0 || !std::isfinite(threshold)) {
    throw bad_input(
        fmt::format("when takes an observable, one of < <= > >= == != and a number, as in "
                    "\"I > 500\", not {}",
                    excerpt(text)));
  }
  const bool differs = sign == "!=";
  return {std::string(name), threshold, differs || sign[0] == '<', !differs && sign.back() == '=',
          differs || sign[0] == '>'};
}

uint64_t due_step(const Trigger& trigger, uint64_t fired) {
  return fired + std::min(trigger.delay, UINT64_MAX - fired);
}

std::vector<Setting> settings_until(uint64_t step, std::span<const Change> timed,
                                    const std::vector<Trigger>& triggers, const TriggerLog& log) {
  std::vector<std::pair<uint64_t, size_t>> firings;
  for (size_t index = 0; index < std::min(triggers.size(), log.fired.size()); ++index) {
    for (const uint64_t fired : log.fired[index]) {
      const uint64_t due = due_step(triggers[index], fired);
      if (due <= step) firings.emplace_back(due, index);
    }
  }
  std::ranges::sort(firings);

  std::vector<Setting> settings;
  const auto take = [&](const Change& change) {
    settings.insert(settings.end(), change.set.begin(), change.set.end());
  };
  auto firing = firings.begin();
  const auto take_firings_before = [&](uint64_t end) {
    for (; firing != firings.end() && firing->first < end; ++firing)
      take(triggers[firing->second].change);
  };
  for (const Change& change : timed) {
    take_firings_before(change.step + (change.after_triggers ? 1 : 0));
    take(change);
  }
  take_firings_before(UINT64_MAX);
  return settings;
}

}  // namespace tessera::host
