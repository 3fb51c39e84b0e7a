#pragma once

#include <aunar/document/event.hpp>
#include <aunar/document/position.hpp>

#include <exception>
#include <list>
#include <memory>

namespace aunar::detail {

class State;

/// A document's subscriptions, and the events that are on their way to them.
class Listeners : public std::enable_shared_from_this<Listeners> {
  struct Subscriber {
    std::string path;
    Unit unit;
    Listener listener;
    bool cancelled = false;
  };

 public:
  using Deliveries = std::list<std::pair<std::shared_ptr<Subscriber>, Event>>;

  Subscription subscribe(std::string_view path, Listener listener, Unit unit);
  void on_error(std::function<void(std::exception_ptr)> handler) noexcept { on_error_ = std::move(handler); }

  /// The events of the state's open change.
  [[nodiscard]] Deliveries prepare(State& state, Origin origin);
  /// Calls the listeners, after those of any delivery that is under way. They may destroy the document.
  void deliver(Deliveries deliveries) noexcept;

 private:
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
  Deliveries queue_;
  bool delivering_ = false;
  std::function<void(std::exception_ptr)> on_error_;
};

}  // namespace aunar::detail
