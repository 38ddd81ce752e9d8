#pragma once

#include <gmock/gmock.h>

#include "host/base/names.hpp"
#include "tests/host/worker/headless.hpp"
#include "tests/host/worker/watcher.hpp"
#include "ui/state/workbench.hpp"

namespace tessera::ui {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// The whole application but for its drawing, with real workers.
class Bench : public testing::Test {
 protected:
  Bench() { install("ink", "ink.so"); }

  void install(const std::string& plugin, const std::string& name) const {
    create_directories(folder_ / "plugins");
    copy_file(test::test_plugin_file(plugin), folder_ / "plugins" / name,
              std::filesystem::copy_options::overwrite_existing);
  }

  void install_equations() const {
    copy_file(test::plugin_file("equations"), folder_ / "plugins/equations.so");
  }

  void use_gpu() {
    backend_ = "cuda";
    setenv("TESSERA_KERNELS", "", 1);  // until kernels_ puts it back
  }

  void launch(const host::RunSpec& spec, uint64_t snapshot_budget = 1 << 20) {
    workbench_ = std::make_unique<Workbench>(
        host::WindowLaunch{.spec = spec,
                           .plugin_folders = {folder_ / "plugins"},
                           .worker = {.backend = backend_, .snapshot_budget = snapshot_budget},
                           .paused = true},
        [this] { bell_.ring(); });
    until([this] { return workbench_->session() != nullptr; });
    rest();
  }

  void until(const std::function<bool()>& condition) {
    const host::Instant deadline = host::now() + test::long_patience;
    for (workbench_->update(); !condition(); workbench_->update()) {
      if (host::now() > deadline) throw host::failure("waited in vain; last notice: " + notice());
      bell_.wait(host::Seconds(0.05));
    }
  }

  void until_notice(const std::string& part) {
    until([&] { return notice().find(part) != std::string::npos; });
  }

  /// Waits until the worker has done all that was asked, and gives the state's hash.
  std::string rest() {
    until([this] { return session().silence(host::now()).count() == 0; });
    return host::format_hash(session().status().hash.value_or(0));
  }

  std::string go_to(uint64_t step) {
    session().seek(step);
    return rest();
  }

  std::string replayed_hash() {
    const std::filesystem::path file = folder_ / ("run " + std::to_string(++saves_) + ".toml");
    session().save_run(file);
    until_notice(file);
    return test::headless_hash({file});
  }

  Session& session() { return *workbench_->session(); }
  const std::string& notice() { return workbench_->notices().last(); }
  size_t parameter(const std::string& name) {
    return host::index_of(session().model().parameters, name).value_or(SIZE_MAX);
  }
  void enter(const std::string& name, const std::string& text) {
    session().enter(parameter(name), text);
  }
  const host::Value& shown(const std::string& name) {
    return session().form().shown(parameter(name));
  }

  test::TempFolder folder_;
  ScopedVariable data_home_{"XDG_DATA_HOME", folder_ / "data"};
  ScopedVariable kernels_{"TESSERA_KERNELS", "interpreted"};
  ScopedVariable cache_{"TESSERA_CACHE", folder_ / "cache"};
  std::string backend_ = "cpu";
  test::Bell bell_;
  std::unique_ptr<Workbench> workbench_;
  int saves_ = 0;
};

}  // namespace tessera::ui
