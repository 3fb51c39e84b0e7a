#include <aunar/document/query.hpp>
#include <aunar/sync/memory_log.hpp>
#include <aunar/sync/name_set.hpp>

#include "sync/log_tier.hpp"

#include <algorithm>

namespace aunar::detail {
namespace {

constexpr std::size_t max_ack_rows = 4096;

std::size_t weight_of(const LogEntry& entry) { return sizeof entry + entry.document.size() + entry.delta.size(); }

}  // namespace

MemoryLog::Life::Life(std::function<std::uint64_t()> source)
    : random(source ? std::move(source) : random_writer), incarnation(std::max<Incarnation>(random(), 1)) {}

MemoryLog::MemoryLog(MemoryOptions options) : life_(std::move(options.random)), budget_(options.log_bytes) {}

std::vector<LogEntry> MemoryLog::entries(std::uint64_t after, std::size_t bytes) {
  std::vector<LogEntry> found;
  for (std::size_t index = after - extent().start, total = 0; index < entries_.size() && total <= bytes; ++index) {
    total += found.emplace_back(entries_[index]).delta.size();
  }
  return found;
}

std::optional<std::uint64_t> MemoryLog::ack(AckKey key) {
  const auto found = life_.acks.find(key);
  return found == life_.acks.end() ? std::nullopt : std::optional(found->second);
}

void MemoryLog::set_ack(AckKey key, std::uint64_t position) {
  auto& acks = life_.acks;
  acks[key] = position;
  if (acks.size() > max_ack_rows) acks.erase(std::ranges::min_element(acks, {}, [](auto& row) { return row.second; }));
}

std::vector<std::string> MemoryLog::unsent(const Selection& selection) {
  const NameSet selected = NameSet::of(selection);
  std::vector<std::string> names;
  for (const auto& [name, position] : unsent_) {
    if (selected.contains(name)) names.push_back(name);
  }
  return names;
}

bool MemoryLog::mark_sent(std::span<const std::string> documents, std::uint64_t position) {
  for (const std::string& document : documents) {
    const auto found = unsent_.find(document);
    if (found != unsent_.end() && found->second <= position) unsent_.erase(found);
  }
  return true;
}

void MemoryLog::drop_log() noexcept {
  entries_.clear();
  bytes_ = 0;
}

void MemoryLog::append(std::string_view document, Bytes delta, Incarnation origin) {
  bytes_ += weight_of(entries_.emplace_back(LogEntry{end_ + 1, std::string(document), std::move(delta), origin}));
  ++end_;
  if (origin == 0) unsent_[std::string(document)] = end_;
  for (; bytes_ > budget_; entries_.pop_front()) bytes_ -= weight_of(entries_.front());
}

void MemoryLog::drop_deltas(std::string_view name) noexcept {
  for (LogEntry& entry : entries_) {
    if (entry.document == name) bytes_ -= std::exchange(entry.delta, {}).size();
  }
}

void MemoryLog::erase_if_deleted(std::string_view name, const Document& document, const Delta* given) {
  if (!is_deleted(document.version())) return;
  drop_deltas(name);
  // A listener may have logged other documents' changes since.
  const auto last = std::ranges::find(entries_.rbegin(), entries_.rend(), name, &LogEntry::document);
  if (last == entries_.rend()) return;
  last->delta = document.save();
  bytes_ += last->delta.size();
  if (given == nullptr || !goes_back_to_sender(document.version(), *given)) return;
  last->origin = 0;
  unsent_[last->document] = last->position;
}

void MemoryLog::log_eviction(std::string_view name) {
  std::uint64_t& position = evictions_[std::string(name)];
  append(name, {}, 0);
  drop_deltas(name);
  unsent_.erase(std::string(name));
  position = last_eviction_ = end_;
}

std::uint64_t MemoryLog::last_eviction(const Selection& selection) {
  if (selection == Selection()) return last_eviction_;
  std::uint64_t last = 0;
  for (const auto& [name, position] : evictions_) {
    if (position > last && selection.contains(name)) last = position;
  }
  return last;
}

std::optional<Bytes> MemoryLog::lacking(std::string_view name, const Document& document, ByteView known) const {
  const Version theirs = known.empty() ? Version() : Version::decode(known);
  if (theirs.covers(document.version())) return std::nullopt;
  if (theirs.empty()) return document.save();
  auto entry = entries_.rbegin();
  const auto group = lacking_from_log(theirs, document.version(), [&]() -> std::optional<Delta> {
    entry = std::find_if(entry, entries_.rend(), [&](const LogEntry& other) { return other.document == name; });
    if (entry == entries_.rend() || entry->delta.empty()) return std::nullopt;
    return Delta::decode((entry++)->delta);
  });
  if (group) return group->difference(theirs).encode();
  Bytes difference = document.difference(theirs).encode();
  Bytes whole = document.save();
  return std::move(whole.size() < difference.size() ? whole : difference);
}

}  // namespace aunar::detail
