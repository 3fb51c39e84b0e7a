#pragma once

#include "platform/interrupt.hpp"
#include "stores.hpp"

#include <exception>

namespace aunar::cli {

/// STORE, opened to be watched until the user interrupts.
class Watching {
 public:
  explicit Watching(const Arguments& arguments);
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;

  [[nodiscard]] Store& store() noexcept { return store_; }
  /// Calls `report` after each round of listeners. They should leave printing to it, since that can fail.
  void run(FunctionRef<void()> report);

 private:
  detail::Interrupt interrupt_;
  std::string name_;
  /// Of a feed, which has no caller to throw to.
  std::exception_ptr failure_;
  Store store_;
};

}  // namespace aunar::cli
