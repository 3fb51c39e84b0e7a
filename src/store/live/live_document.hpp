#pragma once

#include <aunar/document/document.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "store/live/cancellable_listener.hpp"

namespace aunar::detail {

class Subscriber : public CancellableListener<Event> {
 public:
  using CancellableListener::CancellableListener;

  /// Counts the events that could not be passed on for want of memory, and those that were made up for since.
  std::atomic<std::uint64_t> missed = 0;
  std::atomic<std::uint64_t> made_up = 0;
};

/// A document in memory whose subscriptions outlast it, since it is replaced when the file goes back in time.
/// Its owner locks it.
class LiveDocument {
 public:
  /// Calls to listeners are handed to `post`.
  LiveDocument(Document document, std::function<void(Call)> post);
  LiveDocument(const LiveDocument&) = delete;
  LiveDocument& operator=(const LiveDocument&) = delete;

  [[nodiscard]] Document& document() noexcept { return document_; }
  [[nodiscard]] std::shared_ptr<Subscriber> subscribe(std::string_view path, Listener listener, Unit unit);
  /// Forgets the subscribers that were cancelled, and says whether any are left.
  bool has_subscribers();
  void enable_undo(const UndoLimits& limits);
  /// With `announce`, each subscriber gets one event that sets all it sees.
  void replace(Document document, bool announce);
  /// So does each that has missed an event.
  void make_up_for_missed_events();

 private:
  struct Entry {
    std::string path;
    Unit unit;
    std::shared_ptr<Subscriber> subscriber;
    Subscription subscription;
  };
  [[nodiscard]] Subscription attach(Document& document, const Entry& entry);
  void make_up(const std::shared_ptr<Subscriber>& subscriber, const std::string& path, Unit unit);

  Document document_;
  std::function<void(Call)> post_;
  std::vector<Entry> entries_;
  std::optional<UndoLimits> undo_limits_;
};

}  // namespace aunar::detail
