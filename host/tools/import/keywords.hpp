#pragma once

#include "host/tools/import/terms.hpp"
#include "host/tools/import/vtk_image.hpp"

namespace tessera::host::ready {

enum class Accuracy { low, medium, high };

/// What a pattern can name without declaring it: chemicals, parameters, neighbours, stencils and
/// positions. Ready's y runs upwards and Tessera's downwards, so y is turned over here.
class Keywords {
 public:
  Keywords(const Extents& size, size_t chemicals, Accuracy accuracy, Equations& equations);

  [[nodiscard]] const Extents& size() const { return size_; }
  [[nodiscard]] int dimensions() const { return dimensions_; }
  /// Each by Ready's name, and by the model's.
  [[nodiscard]] const std::vector<std::pair<std::string, Term>>& chemicals() const {
    return chemicals_;
  }
  [[nodiscard]] std::optional<size_t> chemical(const std::string& name) const;

  /// Gives the name that the model has for it.
  std::string add_parameter(const std::string& name);
  [[nodiscard]] std::optional<Term> parameter(const std::string& name) const;

  /// From 0 to just under 1.
  [[nodiscard]] Term position(int axis);

  /// A long stencil becomes a definition when it is first asked for.
  [[nodiscard]] std::optional<Term> find(const std::string& name);

 private:
  using Offset = std::array<int, 3>;

  struct Stencil {
    std::map<Offset, int> weights;
    int divisor = 1;
    int order = 0;  ///< the power of dx that divides it too
  };

  [[nodiscard]] Term neighbour(const Term& field, Offset offset) const;
  [[nodiscard]] Term applied(const Stencil& stencil, const Term& field) const;
  [[nodiscard]] Stencil symmetric(const std::map<Offset, int>& weights, int divisor,
                                  int order) const;
  [[nodiscard]] std::optional<Stencil> stencil_called(const std::string& label) const;
  [[nodiscard]] Term isotropic_laplacian(const Term& field) const;
  [[nodiscard]] std::optional<Term> operator_on(const std::string& label, size_t chemical);

  Extents size_;
  int dimensions_;
  Accuracy accuracy_;
  Equations& equations_;
  std::vector<std::pair<std::string, Term>> chemicals_;
  std::map<std::string, Term> parameters_;
  std::map<std::string, Term> defined_;
};

}  // namespace tessera::host::ready
