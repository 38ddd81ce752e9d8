#pragma once

#include "host/tools/import/xml.hpp"

namespace tessera::host::ready {

struct Remark {
  std::string text;           ///< of one line
  bool follows_code = false;  ///< on its line
};

struct Token {
  enum class Kind { name, number, symbol, end };

  Kind kind = Kind::end;
  std::string text;
  uint64_t line = 0;
  std::vector<Remark> remarks;  ///< the comments just before it
};

/// Of the OpenCL in a <formula>. The last is of the kind `end`.
[[nodiscard]] std::vector<Token> tokens_of(const Element& formula);

}  // namespace tessera::host::ready
