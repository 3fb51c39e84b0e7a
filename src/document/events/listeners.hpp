#pragma once

#include <aunar/document/event.hpp>
#include <aunar/document/position.hpp>

#include <exception>
#include <list>
#include <memory>

#include "document/events/call_queue.hpp"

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
  struct Delivery {
    std::shared_ptr<Subscriber> subscriber;
    Event event;

    void operator()() const {
      if (!subscriber->cancelled) subscriber->listener(event);
    }
  };
  using Deliveries = std::list<Delivery>;

  Subscription subscribe(std::string_view path, Listener listener, Unit unit);
  void on_error(std::function<void(std::exception_ptr)> handler) noexcept { queue_.on_error(std::move(handler)); }

  /// The events of the state's open change.
  [[nodiscard]] Deliveries prepare(State& state, Origin origin);
  /// Calls the listeners, after those of any delivery that is under way. They may destroy the document.
  void deliver(Deliveries deliveries) noexcept;

 private:
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
  CallQueue<Delivery> queue_;
};

}  // namespace aunar::detail
