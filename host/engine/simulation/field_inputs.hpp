#pragma once

#include <array>
#include <map>
#include <memory>

#include "host/engine/simulation/cut.hpp"
#include "host/engine/simulation/setup.hpp"

namespace tessera::host {

/// A model is first offered its inputs as the files hold them. Only if it refuses them are they
/// fitted: a smaller one is placed in the grid, and a picture for a field of 0 and 1 is masked.
/// A graph whose nodes have both ids and names goes by the other of the two.
enum class Offer { as_read, fitted };

/// Refuses options that make no sense, before any file is read.
void check_input_options(const InputFile& input);

/// The fields' starting values for one instance. The model and the setup must outlive it.
class FieldInputs {
 public:
  using Triple = std::array<uint64_t, 3>;  ///< along x, y and z

  FieldInputs(const ModelDescriptor& model, const Setup& setup, Offer offer);

  /// Null if the user gave none.
  const tessera_raster* raster(const std::string& field);

  [[nodiscard]] bool was_read(const std::string& field) const { return served_.contains(field); }
  /// Whether Offer::fitted would have changed any that was read.
  [[nodiscard]] bool could_be_fitted() const { return could_be_fitted_; }
  /// Whether to take a step that was not asked for.
  bool may_fit();
  /// Of the first input that has one.
  [[nodiscard]] const std::optional<Georeference>& georeference() const { return georeference_; }
  /// Refuses a volume for a model that is none, and the reverse, where the model itself has not.
  void check_dimensions(const InstanceInfo& info) const;
  /// Says what was made of each, once the instance has accepted them.
  void tell(const InstanceInfo& info) const;

 private:
  struct Extent {
    Triple cells;
    bool is_volume;  ///< or is placed in one
  };

  struct Served {
    tessera_raster abi;
    std::shared_ptr<double> values;  ///< unless they are the cache's
  };

  [[nodiscard]] Field field_named(const std::string& name) const;
  [[nodiscard]] std::shared_ptr<const Raster> decoded(const InputFile& input) const;
  [[nodiscard]] Extent extent_of(const InputFile& input) const;
  [[nodiscard]] std::string flat_input_advice(const InputFile& input) const;
  [[nodiscard]] std::optional<Triple> grid_around(const InputFile& input, const Raster& raster);
  [[nodiscard]] std::optional<Cut> cut_of(const InputFile& input, const Raster& raster);

  const ModelDescriptor& model_;
  const Setup& setup_;
  std::vector<InputFile> inputs_;  ///< those of the setup that have a file
  Offer offer_;
  bool could_be_fitted_ = false;
  std::map<std::string, Served> served_;
  std::vector<std::pair<std::string, Raster>> grids_;  ///< without their values
  std::optional<Georeference> georeference_;
  std::vector<std::pair<std::string, Remarks>> remarks_;  ///< with their files' names
};

}  // namespace tessera::host
