#include "host/formats/text/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text/words.hpp"

namespace tessera::host {

void InputFile::lay_over(const InputFile& other) {
  if (!other.file.empty()) file = other.file;
  for (const InputOption& option : input_options) {
    if (!(other.*option.member).empty()) this->*option.member = other.*option.member;
  }
}

std::string InputFile::flag(std::string_view key, std::string_view value) const {
  return fmt::format("--{} {}={}", key, field.empty() ? "NAME" : field, value);
}

Error InputFile::bad_option(std::string_view key, std::string_view text,
                            std::string_view wanted) const {
  return bad_input(
      fmt::format("the input '{}': {} is {}, but must be {}", field, key, excerpt(text), wanted));
}

std::vector<std::string> option_parts(std::string_view text) {
  return text.empty() ? std::vector<std::string>() : split_list(text);
}

InputFile& input_named(std::vector<InputFile>& inputs, const std::string& name) {
  const auto found = std::ranges::find(inputs, name, &InputFile::field);
  return found != inputs.end() ? *found : inputs.emplace_back(InputFile{name});
}

InputFile with_options(const std::vector<InputFile>& inputs, const std::string& name,
                       const std::filesystem::path& file) {
  const auto found = std::ranges::find(inputs, name, &InputFile::field);
  InputFile input = found != inputs.end() ? *found : InputFile{name};
  input.file = file;
  return input;
}

}  // namespace tessera::host
