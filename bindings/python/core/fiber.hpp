#pragma once

// A transaction is a function that the core calls, and a `with` block is not one. So the core runs on a stack of its
// own, which waits inside that function while the block runs. No Python code ever runs on that stack.

#include <aunar/function_ref.hpp>

#include <boost/context/fiber.hpp>

#include <exception>
#include <functional>

namespace aunar::bindings {

/// Runs one job after another on a stack of its own. It belongs to one thread.
class Fiber {
 public:
  /// One that is idle, which is kept for this thread's next job if it is let go idle.
  struct Recycle {
    void operator()(Fiber* fiber) const noexcept;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;
  static Lease lease();

  /// These two return when the job pauses or ends, and throw what it throws.
  void start(std::function<void()> job);
  void resume();
  /// For the job.
  void pause();

  /// Runs `work`, which must not throw, on the thread's own stack, from wherever it is called.
  static void on_own_stack(FunctionRef<void()> work);

 private:
  Fiber();

  /// Whichever side is not running.
  boost::context::fiber other_;
  std::function<void()> job_;
  FunctionRef<void()> errand_;
  std::exception_ptr thrown_;
};

}  // namespace aunar::bindings
