// The plugin that makes a lattice model of a model file's text.
#include "language/language.hpp"
#include "model/definition.hpp"
#include "model/kernels.hpp"
#include "model/text_rule.hpp"

namespace tessera::equations {
namespace {

class TextModel {
 public:
  explicit TextModel(Program program)
      : definition_(std::make_shared<Definition>(std::move(program))) {
    const Program& read = *definition_->program;
    type_.plan = {definition_, &definition_->plan};
    type_.prototype = make_text_rule(*definition_);
    type_.planes = CellLayout(read, read.fields).planes;
    type_.stepping = definition_->interpreter.stepping();
    type_.has_doubles = read.is_double;
    type_.cpu = cpu_kernels();
  }

  [[nodiscard]] const Description& description() const { return definition_->description; }

  std::unique_ptr<Simulation> create(Setup& setup) { return model_for(setup).create(setup); }

 private:
  /// A GPU has no interpreter, so its runs wait for their kernels.
  const Model& model_for(const Setup& setup) {
    const lattice::Kernels* on_gpu = nullptr;
    if (setup.backend == TESSERA_BACKEND_CUDA) {
      const Tuning::State state = definition_->tuning_for(setup).wait(setup.host);
      if (state.failure != nullptr) {
        throw failed("the model cannot run on the GPU, but --backend cpu needs no compiler: ",
                     *state.failure);
      }
      on_gpu = state.kernels;
    }
    const std::scoped_lock lock(making_);
    if (!models_.contains(on_gpu)) {
      lattice::RuleType type = type_;
      if (on_gpu != nullptr) type.cuda = gpu_kernels(*on_gpu);
      models_[on_gpu] = lattice::make_model("", {type});
    }
    return models_[on_gpu];
  }

  std::shared_ptr<Definition> definition_;
  lattice::RuleType type_;
  std::mutex making_;
  std::map<const lattice::Kernels*, Model> models_;
};

Model model_from_text(std::string_view text, const std::string& file) {
  const auto model = std::make_shared<TextModel>(read_program(text, file));
  return {model->description(), [model](Setup& setup) { return model->create(setup); }};
}

[[maybe_unused]] const bool kExported = export_language(model_from_text);

}  // namespace
}  // namespace tessera::equations
