#pragma once

#include <memory>

#include "host/base/error.hpp"
#include "host/catalog/loading/loader.hpp"
#include "host/engine/simulation/host_table.hpp"

namespace tessera::host {

/// A status other than TESSERA_OK. A wrong value, too little memory and what is unsupported count
/// as bad input.
class PluginError : public Error {
 public:
  PluginError(tessera_status status, const std::string& message);
  [[nodiscard]] tessera_status status() const { return status_; }

 private:
  tessera_status status_;
};

/// An error for a plugin to fill.
[[nodiscard]] tessera_error blank_error();
/// Throws a PluginError, as "MODEL: message", unless the status is TESSERA_OK.
void check_status(tessera_status status, const tessera_error& error, const std::string& model);

/// Owns one of a plugin's instances, and the host's table that serves it.
class Instance {
 public:
  Instance(LoadedModel model, Setup setup);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  [[nodiscard]] tessera_instance* raw() const { return raw_.get(); }
  [[nodiscard]] const LoadedModel& model() const { return model_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const Provenance& provenance() const;
  [[nodiscard]] const InstanceInfo& info() const { return info_; }
  /// Asks again for what can change: the values and the memory held.
  const InstanceInfo& refresh_info();

  /// call(table->function, arguments...) passes the instance first and the error last, and throws
  /// unless all went well.
  template <typename Function, typename... Arguments>
  void call(Function function, Arguments... arguments) const {
    tessera_error error = blank_error();
    check_status(function(raw(), arguments..., &error), error, model_.descriptor().name);
  }

  /// The same, but the plugin is not asked to cancel: an interrupted run still saves its results.
  template <typename Function, typename... Arguments>
  void call_to_the_end(Function function, Arguments... arguments) const {
    const CancelShield shield(*host_);
    call(function, arguments...);
  }

  /// The extension's table. Without it, bad input: "MODEL cannot `purpose`: ...".
  template <typename Table>
  [[nodiscard]] const Table& require(const std::string& purpose) const {
    const Table* table = model_.extension<Table>();
    if (table == nullptr) throw lacking(ExtensionId<Table>::name, purpose);
    return *table;
  }

  /// Gives live parameters new values. A change to any other is bad input.
  void set_live(const Values& values);

 private:
  tessera_status init(Offer offer, tessera_error& error);
  [[nodiscard]] Error lacking(const char* extension, const std::string& purpose) const;

  LoadedModel model_;
  Setup setup_;
  std::unique_ptr<HostTable> host_;
  std::unique_ptr<tessera_instance, void (*)(tessera_instance*)> raw_;
  InstanceInfo info_;
};

}  // namespace tessera::host
