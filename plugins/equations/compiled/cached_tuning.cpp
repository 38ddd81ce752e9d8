#include "compiled/cached_tuning.hpp"

#include <chrono>

namespace tessera::equations {
namespace {

/// A run that is over by then never starts a compiler, unless it asks for one.
constexpr std::chrono::milliseconds kPatience(200);

}  // namespace

CachedTuning::CachedTuning(const std::function<std::unique_ptr<Toolchain>()>& make_toolchain,
                           KernelCache cache)
    : cache_(std::move(cache)) {
  const std::scoped_lock lock(mutex_);
  try {
    toolchain_ = make_toolchain();
    recipes_ = toolchain_->recipes();
    for (std::size_t part = 0; part < recipes_.size(); ++part) {
      if ((part == 0 || kernels_ != nullptr) && load_cached(part)) continue;
      threads_.emplace_back([this, part] { make(part); });
      ++unfinished_;
    }
  } catch (const std::exception& error) {
    reason_ = error.what();
    failure_ = &reason_;
  }
}

CachedTuning::~CachedTuning() {
  stop_.request_stop();
  threads_.clear();
}

Tuning::State CachedTuning::wait_until(const Host& host, bool all) {
  std::unique_lock lock(mutex_);
  awaited_ = std::max<std::size_t>(awaited_, all ? recipes_.size() : 1);
  changed_.notify_all();
  while (unfinished_ > 0 && (all || kernels_ == nullptr)) {
    changed_.wait_for(lock, std::chrono::milliseconds(20));
    host.stop_if_cancelled();
  }
  return poll();
}

bool CachedTuning::load_cached(std::size_t part) {
  const std::optional<std::string> bytes = cache_.find(recipes_[part]);
  try {
    if (bytes) kernels_ = &toolchain_->load(part, *bytes);
  } catch (const Error&) {
    return false;  // as where machines with other system libraries share a home
  }
  return bytes.has_value();
}

void CachedTuning::make(std::size_t part) {
  const std::stop_token stop = stop_.get_token();
  {
    std::unique_lock lock(mutex_);
    if (part > 0)
      changed_.wait(lock, stop, [this] { return kernels_ != nullptr || failure_ != nullptr; });
    if (part == 0 || kernels_ != nullptr)
      changed_.wait_for(lock, stop, kPatience, [&] { return part < awaited_; });
  }
  try {
    if (stop.stop_requested() || (part > 0 && kernels_ == nullptr)) return finish(nullptr);
    const Descriptor claim = cache_.claim(recipes_[part], stop);
    if (!stop.stop_requested() && !load_cached(part)) {
      const std::string bytes = toolchain_->compile(part, cache_, stop);
      const lattice::Kernels& kernels = toolchain_->load(part, bytes);
      cache_.store(recipes_[part], bytes);
      kernels_ = &kernels;
    }
    finish(nullptr);
  } catch (const std::exception& error) {
    finish(error.what());
  }
}

void CachedTuning::finish(const char* failure) {
  const std::scoped_lock lock(mutex_);
  if (failure != nullptr && failure_ == nullptr) {
    reason_ = failure;
    failure_ = &reason_;
  }
  --unfinished_;
  changed_.notify_all();
}

}  // namespace tessera::equations
