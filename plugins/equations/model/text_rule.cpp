#include "model/text_rule.hpp"

#include <cstring>

#include "language/language.hpp"
#include "model/definition.hpp"
#include "model/instance.hpp"
#include "model/kernels.hpp"
#include "tessera/cpu/float_mode.hpp"

namespace tessera::equations {
namespace {

class TextRule final : public lattice::AnyRule {
 public:
  explicit TextRule(Definition& definition)
      : definition_(definition),
        program_(*definition.program),
        setting_(default_setting(program_)),
        bytes_(definition.layout.size + setting_.parameters.size() * sizeof(double)) {}

  [[nodiscard]] void* data() override { return bytes_.data(); }

  [[nodiscard]] std::unique_ptr<AnyRule> with(const Values& values) const override {
    auto copy = std::make_unique<TextRule>(*this);
    for (std::size_t index = 0; index < program_.parameters.size(); ++index) {
      const Parameter& parameter = program_.parameters[index];
      copy->setting_.parameters[index] = parameter.kind == Parameter::Kind::real
                                             ? values.real(parameter.name)
                                             : static_cast<double>(values.integer(parameter.name));
    }
    return copy;
  }

  // Before `prepare` the grid is not known, so that is where a new run is warned.
  void configure(const Host& host) override {
    const double dt = setting_.parameters[program_.dt];
    if (!(dt > 0)) throw invalid("dt is ", dt, ", but must be above 0");
    store_coefficients();
    if (!instance_) return;
    const std::optional<std::string> warning = instability(program_, setting_);
    if (warning) host.warn(*warning);
  }

  void prepare(Prepare& grid) override {
    const lattice::Geometry& geometry = grid.geometry();
    setting_.size = {geometry.width, geometry.height, geometry.depth};
    setting_.wraps = {geometry.wraps_x(), geometry.wraps_y(), geometry.wraps_z()};
    instance_ =
        std::make_shared<Instance>(definition_.interpreter, grid.host(), definition_.has_warned);
    for (const Field& field : program_.fields) {
      if (instance_->inputs.emplace_back(grid.input(field.name)) && !field.takes_input) {
        throw invalid(field.name, " cannot be an input, since start looks at its neighbours; ",
                      "do that in a definition among the equations");
      }
    }
    configure(grid.host());
    store(0, RuleHead{instance_.get(), choose_tuning(grid.setup())});
    compiled_kernels(data());
  }

  [[nodiscard]] std::string kernels_in_use() const override {
    return instance_->is_compiled ? "compiled" : "interpreted";
  }

  [[nodiscard]] bool fits() const override { return true; }
  [[nodiscard]] bool finished(const Tally& /*totals*/) const override { return false; }
  [[nodiscard]] std::vector<lattice::TotalLabel> labels() const override {
    return definition_.interpreter.labels();
  }

  /// The radii were worked out from the equations, so no read goes beyond them.
  [[nodiscard]] std::uint32_t try_update(const lattice::Pass& /*pass*/) const override { return 0; }

  void start(const lattice::Pass& /*pass*/, int /*column*/, int /*row*/,
             std::uint32_t* /*words*/) const override {
    throw failed("a model file starts whole rows, and its set-up asks for no single cell");
  }

 private:
  template <class Part>
  void store(std::size_t offset, const Part& part) {
    std::memcpy(bytes_.data() + offset, &part, sizeof part);
  }

  void store_coefficients() {
    const cpu::FloatMode mode(program_.is_double);
    const RuleLayout& layout = definition_.layout;
    const std::vector<double> coefficients = coefficients_of(program_, setting_);
    for (std::size_t index = 0; index < coefficients.size(); ++index) {
      const double value = coefficients[index];
      store(layout.wide + index * sizeof value, value);
      if (program_.is_double) store(layout.narrow + index * sizeof value, value);
      if (!program_.is_double)
        store(layout.narrow + index * sizeof(float), static_cast<float>(value));
    }
    for (std::size_t index = 0; index < setting_.parameters.size(); ++index)
      store(layout.size + index * sizeof(double), setting_.parameters[index]);
  }

  [[nodiscard]] Tuning* choose_tuning(const Setup& setup) const {
    const KernelChoice choice = chosen_kernels(setup.values);
    if (setup.backend == TESSERA_BACKEND_CUDA) {
      instance_->is_compiled = true;
      return &definition_.tuning_for(setup);
    }
    if (setup.plain || choice == KernelChoice::interpreted) return nullptr;
    Tuning& tuning = definition_.tuning_for(setup);
    if (choice == KernelChoice::compiled) tuning.wait(setup.host);
    return &tuning;
  }

  Definition& definition_;
  const Program& program_;
  Setting setting_;
  std::vector<std::byte> bytes_;
  std::shared_ptr<Instance> instance_;
};

}  // namespace

std::unique_ptr<lattice::AnyRule> make_text_rule(Definition& definition) {
  return std::make_unique<TextRule>(definition);
}

}  // namespace tessera::equations
