#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <set>

#include "host/engine/simulation/field_inputs.hpp"
#include "tessera/abi/host.h"

namespace tessera::host {

/// For the host's callbacks: runs `body`, and turns an exception into a status and a message. The
/// exception is also kept in `thrown`, to be thrown again once the plugin has returned.
tessera_status status_of(const std::function<void()>& body, tessera_error* error,
                         std::exception_ptr& thrown) noexcept;

/// A graph's ids have their accents composed, so the text that may name them must have too.
void compose_typed_ids(const ModelDescriptor& model, Values& values);

/// What the host does for one instance. The model and the setup must outlive it.
class HostTable {
 public:
  HostTable(const ModelDescriptor& model, const Setup& setup, Offer offer = Offer::as_read);
  HostTable(const HostTable&) = delete;
  HostTable& operator=(const HostTable&) = delete;

  [[nodiscard]] const tessera_host* abi() const { return &abi_; }
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }

  /// After the model has refused: whether Offer::fitted would give it other inputs.
  [[nodiscard]] bool could_fit_inputs() const { return fields_.could_be_fitted(); }
  /// Throws again what went wrong with an input, whatever the plugin made of it.
  void rethrow_input_error() const;
  /// Refuses an input that the instance never asked for, and warns of such a file parameter.
  void check_all_read(const InstanceInfo& info) const;

 private:
  friend class CancelShield;

  template <typename Abi, typename Read>
  static tessera_status serve(void* context, const char* name, const Abi** result,
                              tessera_error* error, Read read);
  void serve_inputs();
  void tell(LogLevel level, const std::string& message) const;
  InputFile file_of(const std::string& parameter, ParameterType type);
  const tessera_raster* raster(const std::string& field);
  const tessera_image* image(const std::string& parameter);
  const tessera_graph* graph(const std::string& parameter, uint32_t flags);
  const tessera_table* table(const std::string& parameter);

  const ModelDescriptor& model_;
  const Setup& setup_;
  tessera_host abi_{};
  std::atomic<int> shields_ = 0;
  Provenance provenance_;
  std::exception_ptr input_error_;
  std::set<std::string> parameters_read_;

  // The cache, which the setup holds, keeps alive what these point into.
  FieldInputs fields_;
  std::deque<tessera_image> images_;
  std::deque<tessera_graph> graphs_;
  std::deque<TableView> tables_;
};

/// While it lives, the table asks for no cancellation.
class CancelShield {
 public:
  explicit CancelShield(HostTable& table) : table_(table) { ++table_.shields_; }
  CancelShield(const CancelShield&) = delete;
  CancelShield& operator=(const CancelShield&) = delete;
  ~CancelShield() { --table_.shields_; }

 private:
  HostTable& table_;
};

}  // namespace tessera::host
