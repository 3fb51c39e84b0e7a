#include "fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <utility>

namespace aunar::bindings {
namespace {

/// As much as a thread has. Only what is used takes memory.
constexpr std::size_t stack_bytes = std::size_t{8} << 20;

thread_local Fiber* running = nullptr;
thread_local std::unique_ptr<Fiber> spare;

}  // namespace

Fiber::Fiber()
    : other_(std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes),
             [this](boost::context::fiber&& caller) {
               for (other_ = std::move(caller); job_; pause()) {
                 try {
                   job_();
                 } catch (...) {
                   thrown_ = std::current_exception();
                 }
                 job_ = nullptr;
               }
               return std::move(other_);
             }) {}

Fiber::Lease Fiber::lease() { return Lease(spare ? spare.release() : new Fiber); }

void Fiber::Recycle::operator()(Fiber* fiber) const noexcept {
  // A job that is still paused may hold a lock that only its own thread can let go, so it is left as it is.
  if (!fiber->job_) spare.reset(fiber);
}

void Fiber::start(std::function<void()> job) {
  job_ = std::move(job);
  resume();
}

void Fiber::resume() {
  while (true) {
    running = this;
    pause();
    running = nullptr;
    if (!errand_) break;
    std::exchange(errand_, {})();
  }
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Fiber::pause() {
  boost::context::fiber other = std::move(other_);
  other_ = std::move(other).resume();
}

void Fiber::on_own_stack(FunctionRef<void()> work) {
  if (running == nullptr) return work();
  running->errand_ = work;
  running->pause();
}

}  // namespace aunar::bindings
