#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "host/catalog/model/descriptors.hpp"
#include "host/formats/graphs/graph.hpp"
#include "host/formats/rasters/image.hpp"
#include "host/formats/rasters/raster.hpp"
#include "host/formats/text/table.hpp"

namespace tessera::host {

/// Decodes each file once, however many instances ask for it and from whichever threads.
class InputCache {
 public:
  /// An image gives grey levels: from 0 to 1 for a real field, from 0 to 255 for an integer one.
  /// A fields.h5 gives the last frame of the field of that name. A model without a depth gets
  /// the first page of a TIFF stack. A field in metres gets other lengths converted.
  std::shared_ptr<const Raster> raster(const InputFile& input, const ModelDescriptor& model,
                                       const Field& field);
  std::shared_ptr<const Image> image(const InputFile& input);
  std::shared_ptr<const Graph> graph(const InputFile& input, uint32_t flags);
  std::shared_ptr<const Table> table(const InputFile& input, bool ids_have_hashes);
  /// For what every instance of a sweep would say of its inputs.
  void tell_once(LogLevel level, const std::string& sentence);
  void tell_once(const std::string& file, const Remarks& remarks);

 private:
  template <typename Decoded, typename Decode>
  std::shared_ptr<const Decoded> remembered(const InputFile& input, const std::string& purpose,
                                            Decode decode);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const void>> decoded_;
  std::mutex told_mutex_;
  std::set<std::string> told_;
};

}  // namespace tessera::host
