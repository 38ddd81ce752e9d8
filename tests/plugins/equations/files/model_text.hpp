#pragma once

#include <string>

namespace tessera::test {

/// A model file whose equations begin on line 3. `more` goes on in [model].
inline std::string file_with(const std::string& equations, const std::string& more = "") {
  return "[model]\nequations = '''\n" + equations + "\n'''\n" + more + "\n";
}

/// `count` copies, in each of which a $ is its number.
inline std::string copies(int count, const std::string& part) {
  std::string all;
  for (int copy = 0; copy < count; ++copy) {
    for (const char letter : part)
      all += letter == '$' ? std::to_string(copy) : std::string{letter};
  }
  return all;
}

}  // namespace tessera::test
