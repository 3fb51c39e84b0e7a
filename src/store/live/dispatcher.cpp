#include "store/live/dispatcher.hpp"

namespace aunar::detail {

int& state_locks_held() noexcept {
  thread_local int locks = 0;
  return locks;
}

void Dispatcher::post(Call call) {
  const std::lock_guard lock(mutex_);
  calls_.push_back(std::move(call));
}

void Dispatcher::post(std::list<Call>& calls) noexcept {
  const std::lock_guard lock(mutex_);
  calls_.splice(calls_.end(), calls);
}

bool Dispatcher::idle() const {
  const std::lock_guard lock(mutex_);
  return calls_.empty();
}

void Dispatcher::deliver() noexcept {
  std::unique_lock lock(mutex_);
  if (delivering_) return;
  delivering_ = true;
  while (!calls_.empty()) {
    Call call = std::move(calls_.front());
    calls_.pop_front();
    lock.unlock();
    try {
      call();
    } catch (...) {
      report();
    }
    call = nullptr;  // It may hold the last reference to something that uses the store as it goes.
    lock.lock();
  }
  delivering_ = false;
}

void Dispatcher::report() const noexcept {
  if (on_error_) on_error_(std::current_exception());
}

}  // namespace aunar::detail
