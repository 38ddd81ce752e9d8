#pragma once

#include <array>

#include "host/formats/text/byte_reader.hpp"
#include "host/tools/import/xml.hpp"

namespace tessera::host::ready {

using Extents = std::array<uint64_t, 3>;  ///< along x, y and z

/// A file in VTK's XML format for images. Its arrays are decoded only when they are asked for.
class VtkImage {
 public:
  explicit VtkImage(std::string_view bytes);

  [[nodiscard]] const Element& root() const { return root_; }
  [[nodiscard]] const Extents& size() const { return size_; }
  [[nodiscard]] bool has_doubles() const;

  /// The array of that name, or else the `index`th component of the only array; x runs fastest.
  [[nodiscard]] std::vector<double> values(const std::string& name, size_t index) const;

 private:
  [[nodiscard]] const Element& point_data() const;
  [[nodiscard]] std::vector<double> numbers_in(const Element& array, uint64_t count) const;
  [[nodiscard]] std::string bytes_in(const Element& array, uint64_t count) const;

  std::string raw_;  ///< appended data that is not text
  Element root_;
  Extents size_{};
  ByteOrder order_ = ByteOrder::little;
};

}  // namespace tessera::host::ready
