#include "store/live/live_document.hpp"

#include <algorithm>
#include <iterator>

#include "document/access.hpp"
#include "document/events/formatting.hpp"
#include "document/read/render.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

std::optional<Json> view_at(const Document& document, const std::string& path) {
  if (!path.empty() && document.get(path).empty()) return std::nullopt;
  return document.to_json(path, OnConflict::mark);
}

std::vector<Conflict> conflicts_only_in(const std::vector<Conflict>& these, const std::vector<Conflict>& those) {
  std::vector<Conflict> left;
  std::ranges::copy_if(these, std::back_inserter(left), [&](const Conflict& conflict) {
    const auto same_path = std::ranges::equal_range(those, conflict.path, {}, &Conflict::path);
    return std::ranges::find(same_path, conflict) == same_path.end();
  });
  return left;
}

Event replacement_event(const Document& before, const Document& after, const std::string& path, Unit unit) {
  const std::vector<Conflict> were = before.conflicts(path);
  const std::vector<Conflict> are = after.conflicts(path);
  Event event{.origin = Origin::remote, .opened = conflicts_only_in(are, were), .closed = conflicts_only_in(were, are)};
  const bool showed = view_at(before, path).has_value();
  if (std::optional<Json> view = view_at(after, path)) {
    event.edits.push_back({.kind = EditKind::set, .path = path, .value = std::move(*view), .replaces = showed});
    if (const Node* const slot = find_slot(Access::replica(after).state.root(), Pointer(path)))
      add_all_formatting(*slot, path, measure_of(unit), event.marks);
  } else if (showed) {
    event.edits.push_back({.kind = EditKind::remove, .path = path});
  }
  return event;
}

}  // namespace

LiveDocument::LiveDocument(Document document, std::function<void(Call)> post)
    : document_(std::move(document)), post_(std::move(post)) {}

Subscription LiveDocument::attach(Document& document, const Entry& entry) {
  const auto forward = [this, subscriber = entry.subscriber, path = entry.path, unit = entry.unit](const Event& event) {
    if (!subscriber->active()) return;
    try {
      if (subscriber->missed != subscriber->made_up) return make_up(subscriber, path, unit);
      post_([subscriber, event] { subscriber->call(event); });
    } catch (const std::bad_alloc&) {
      ++subscriber->missed;
    }
  };
  return document.subscribe(entry.path, forward, entry.unit);
}

void LiveDocument::make_up(const std::shared_ptr<Subscriber>& subscriber, const std::string& path, Unit unit) {
  Event event = replacement_event(Document(), document_, path, unit);
  if (event.edits.empty()) event.edits.push_back({.kind = EditKind::remove, .path = path});
  post_([subscriber, event = std::move(event), missed = subscriber->missed.load()] {
    subscriber->made_up = missed;
    subscriber->call(event);
  });
}

void LiveDocument::make_up_for_missed_events() {
  for (const Entry& entry : entries_) {
    if (entry.subscriber->missed != entry.subscriber->made_up) make_up(entry.subscriber, entry.path, entry.unit);
  }
}

std::shared_ptr<Subscriber> LiveDocument::subscribe(std::string_view path, Listener listener, Unit unit) {
  // Forgetting the cancelled ones whenever the list is full keeps it short at a constant cost for each.
  if (entries_.size() == entries_.capacity()) has_subscribers();
  Entry entry{.path = std::string(path), .unit = unit, .subscriber = std::make_shared<Subscriber>(std::move(listener))};
  entry.subscription = attach(document_, entry);
  return entries_.emplace_back(std::move(entry)).subscriber;
}

bool LiveDocument::has_subscribers() {
  std::erase_if(entries_, [](const Entry& entry) { return !entry.subscriber->active(); });
  return !entries_.empty();
}

void LiveDocument::enable_undo(const UndoLimits& limits) {
  document_.enable_undo(limits);
  undo_limits_ = limits;
}

void LiveDocument::replace(Document document, bool announce) {
  if (undo_limits_) document.enable_undo(*undo_limits_);
  std::vector<Subscription> attached;
  for (const Entry& entry : entries_) {
    attached.push_back(attach(document, entry));
    if (!announce) continue;
    Event event = replacement_event(document_, document, entry.path, entry.unit);
    if (event.edits.empty() && event.opened.empty() && event.closed.empty()) continue;
    post_([subscriber = entry.subscriber, event = std::move(event)] { subscriber->call(event); });
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i].subscription = std::move(attached[i]);
  document_ = std::move(document);
}

}  // namespace aunar::detail
