#include "host/engine/simulation/instance.hpp"

#include <fmt/format.h>

#include "host/base/memory.hpp"
#include "host/catalog/model/values.hpp"

namespace tessera::host {
namespace {

Error::Kind kind_of(tessera_status status) {
  const bool mendable =
      status == TESSERA_INVALID || status == TESSERA_OUT_OF_MEMORY || status == TESSERA_UNSUPPORTED;
  return mendable ? Error::Kind::bad_input : Error::Kind::failure;
}

// Linux grants memory that it does not have, and kills the process when it is touched.
void check_fits(const InstanceInfo& info, const std::string& model) {
  constexpr uint64_t worth_checking = uint64_t{64} << 20;
  if (info.memory_bytes < worth_checking) return;
  const uint64_t available = free_memory() + resident_memory();
  if (info.memory_bytes <= available) return;
  throw PluginError(TESSERA_OUT_OF_MEMORY,
                    fmt::format("{} needs {} of memory, but only {} is free", model,
                                format_bytes(info.memory_bytes), format_bytes(available)));
}

}  // namespace

PluginError::PluginError(tessera_status status, const std::string& message)
    : Error(kind_of(status), message), status_(status) {}

tessera_error blank_error() { return {sizeof(tessera_error), {}}; }

void check_status(tessera_status status, const tessera_error& error, const std::string& model) {
  if (status == TESSERA_OK) return;
  std::string message(error.message, strnlen(error.message, sizeof error.message));
  if (message.empty()) {
    message = status == TESSERA_CANCELLED ? "interrupted"
                                          : fmt::format("status {}, with no message", status);
  }
  throw PluginError(status, model + ": " + message);
}

Instance::Instance(LoadedModel model, Setup setup)
    : model_(std::move(model)), setup_(std::move(setup)), raw_(nullptr, model_.abi().destroy) {
  const ModelDescriptor& descriptor = model_.descriptor();
  if (!descriptor.supports(setup_.backend)) {
    throw PluginError(TESSERA_UNSUPPORTED, fmt::format("{} has no {} back end", descriptor.name,
                                                       to_string(setup_.backend)));
  }
  compose_typed_ids(descriptor, setup_.values);
  tessera_error error = blank_error();
  tessera_status status = init(Offer::as_read, error);
  std::string source = descriptor.name;
  if (status == TESSERA_INVALID && host_->could_fit_inputs()) {
    // Should the model refuse again, either refusal may be the one that names the cause.
    const std::string first(error.message, strnlen(error.message, sizeof error.message));
    status = init(Offer::fitted, error);
    if (!std::string_view(error.message, sizeof error.message).starts_with(first))
      source += fmt::format(": {}. With the input fitted", first);
  }
  host_->rethrow_input_error();
  check_status(status, error, source);

  info_.values = setup_.values;
  refresh_info();
  host_->check_all_read(info_);
  if (setup_.backend == Backend::cpu) check_fits(info_, descriptor.name);
}

Instance::~Instance() = default;

tessera_status Instance::init(Offer offer, tessera_error& error) {
  host_ = std::make_unique<HostTable>(model_.descriptor(), setup_, offer);
  const AbiValues values(setup_.values);
  const tessera_setup abi{sizeof(tessera_setup), static_cast<tessera_backend>(setup_.backend),
                          host_->abi(),          values.data(),
                          values.size(),         setup_.seed,
                          setup_.replica,        setup_.device,
                          setup_.flags};
  tessera_instance* made = nullptr;
  const tessera_status status = model_.abi().init(&model_.abi(), &abi, &made, &error);
  if (status == TESSERA_OK) raw_.reset(made);
  return status;
}

const Provenance& Instance::provenance() const { return host_->provenance(); }

const InstanceInfo& Instance::refresh_info() {
  const tessera_instance_info* abi = nullptr;
  call_to_the_end(model_.abi().info, &abi);
  if (info_.shape.empty()) {
    info_ = read_info(abi, model_.descriptor(), info_.values);
  } else {
    update_info(abi, model_.descriptor(), info_);
  }
  return info_;
}

void Instance::set_live(const Values& values) {
  const std::vector<Parameter>& parameters = model_.descriptor().parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    check_value(parameter, values.at(index));
    if (!parameter.is_live() &&
        format_value(parameter, values[index]) != format_value(parameter, info_.values[index])) {
      throw bad_input(parameter.name + " cannot change during a run");
    }
  }
  const AbiValues abi(values);
  call_to_the_end(require<tessera_ext_live>("change parameters during a run").set, abi.data(),
                  abi.size());
  info_.values = values;
  refresh_info();
}

Error Instance::lacking(const char* extension, const std::string& purpose) const {
  return bad_input(fmt::format("{} cannot {}: its plugin lacks the extension {}",
                               model_.descriptor().name, purpose, extension));
}

}  // namespace tessera::host
