// A check's process writes records, each a letter, a text and a zero byte: what it is about to do,
// and at last its verdict. So the parent can say where a crash or a hang happened.
#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "host/catalog/discovery/child_answer.hpp"
#include "host/formats/text/words.hpp"
#include "host/tools/check/subject.hpp"

namespace tessera::host {
namespace {

constexpr char activity_letter = '>';
constexpr std::string_view verdict_letters = "PSF";  // as Verdict::Kind

void send_record(const FileHandle& channel, char letter, const std::string& text) {
  const std::string record = letter + text + '\0';
  if (!write_all(channel, std::as_bytes(std::span(record)))) _exit(1);
}

Verdict verdict_on(const std::filesystem::path& plugin, const RunSpec& spec, const Check& check,
                   const Subject::Announce& announce) {
  try {
    announce("loading");
    return check.run(Subject(load_unprobed(plugin, spec), spec, announce));
  } catch (const std::exception& error) {
    return {Verdict::Kind::failed, error.what()};
  }
}

}  // namespace

Verdict await_check(const Command& child, Seconds time_limit) {
  const ProcessResult result = run_process(child, time_limit);
  std::string activity = "starting";
  std::istringstream records(result.output);
  for (std::string record; std::getline(records, record, '\0') && !record.empty();) {
    const size_t letter = verdict_letters.find(record[0]);
    const std::string text = record.substr(1);
    if (letter == std::string_view::npos) {
      activity = text;
    } else {
      const auto kind = static_cast<Verdict::Kind>(letter);
      return {kind, kind == Verdict::Kind::failed ? fmt::format("{}: {}", activity, text) : text};
    }
  }
  const std::string ending =
      result.timed_out ? fmt::format("was stopped after {} s; it hangs, or needs more --time-limit",
                                     format_number(time_limit.count()))
                       : result.ending();
  return {Verdict::Kind::failed, fmt::format("{}: it {}{}", activity, ending, last_words(result))};
}

void answer_check(const std::filesystem::path& plugin, const RunSpec& spec, const Check& check) {
  const FileHandle channel = open_answer_channel();
  const Verdict verdict = verdict_on(plugin, spec, check, [&](const std::string& activity) {
    send_record(channel, activity_letter, activity);
  });
  send_record(channel, verdict_letters[static_cast<size_t>(verdict.kind)], verdict.remark);
  _exit(0);
}

}  // namespace tessera::host
