#pragma once

#include <string>
#include <string_view>

namespace tessera::host::ready {

/// A pattern's description, which is HTML, as lines of plain text. Links keep their addresses.
[[nodiscard]] std::string plain_description(std::string_view html);

}  // namespace tessera::host::ready
