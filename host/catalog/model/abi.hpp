#pragma once

#include <vector>

#include "host/catalog/model/descriptors.hpp"
#include "tessera/plugin.h"

namespace tessera::host {

/// Copies of a plugin's structs. Nonsense is a failure that gives the reason.
[[nodiscard]] ModelDescriptor read_model(const tessera_model* model);
/// `given` stands where the instance resolved no values.
[[nodiscard]] InstanceInfo read_info(const tessera_instance_info* info,
                                     const ModelDescriptor& model, const Values& given);
/// Takes over the members that can change: the values, the memory held and the kernels.
void update_info(const tessera_instance_info* abi, const ModelDescriptor& model,
                 InstanceInfo& info);
[[nodiscard]] std::vector<Setting> read_settings(const tessera_setting* const* settings,
                                                 uint64_t count, const std::string& owner);

/// Values as a plugin takes them.
class AbiValues {
 public:
  explicit AbiValues(Values values);
  AbiValues(const AbiValues&) = delete;
  AbiValues& operator=(const AbiValues&) = delete;

  [[nodiscard]] const tessera_value* const* data() const { return pointers_.data(); }
  [[nodiscard]] uint64_t size() const { return pointers_.size(); }

 private:
  Values values_;
  std::vector<tessera_value> structs_;
  std::vector<const tessera_value*> pointers_;
};

template <typename Table>
struct ExtensionId;

#define TESSERA_EXTENSION_ID(table, id)                 \
  template <>                                           \
  struct ExtensionId<table> {                           \
    static constexpr const char* name = id;             \
    static constexpr uint32_t revision = id##_REVISION; \
  }
TESSERA_EXTENSION_ID(tessera_ext_bands, TESSERA_EXT_BANDS);
TESSERA_EXTENSION_ID(tessera_ext_batch, TESSERA_EXT_BATCH);
TESSERA_EXTENSION_ID(tessera_ext_benchmarks, TESSERA_EXT_BENCHMARKS);
TESSERA_EXTENSION_ID(tessera_ext_clock, TESSERA_EXT_CLOCK);
TESSERA_EXTENSION_ID(tessera_ext_device, TESSERA_EXT_DEVICE);
TESSERA_EXTENSION_ID(tessera_ext_live, TESSERA_EXT_LIVE);
TESSERA_EXTENSION_ID(tessera_ext_resident, TESSERA_EXT_RESIDENT);
TESSERA_EXTENSION_ID(tessera_ext_scene, TESSERA_EXT_SCENE);
TESSERA_EXTENSION_ID(tessera_ext_series, TESSERA_EXT_SERIES);
TESSERA_EXTENSION_ID(tessera_ext_state, TESSERA_EXT_STATE);
TESSERA_EXTENSION_ID(tessera_ext_usage, TESSERA_EXT_USAGE);
TESSERA_EXTENSION_ID(tessera_ext_write, TESSERA_EXT_WRITE);
#undef TESSERA_EXTENSION_ID

/// The model's table for an extension, or null. read_model has checked the calls of those that
/// the descriptor `offers`.
template <typename Table>
[[nodiscard]] const Table* find_extension(const tessera_model& model) {
  if (model.extension == nullptr) return nullptr;
  return static_cast<const Table*>(
      model.extension(&model, ExtensionId<Table>::name, ExtensionId<Table>::revision));
}

}  // namespace tessera::host
