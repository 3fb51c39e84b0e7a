// The calls of `Timeline` that write.

#include <aunar/document/timeline.hpp>

#include <algorithm>

#include "document/facts/value.hpp"
#include "document/history/reader.hpp"
#include "document/history/times.hpp"

#include <aunar/codec/envelope.hpp>

namespace aunar::detail {
namespace {

constexpr std::size_t most_label_bytes = 256;
// About 4,000 keystrokes. A page is packed again whenever it grows.
constexpr std::uint64_t full_page_weight = 384 << 10;
constexpr std::size_t least_pages_worth_packing = 32;
// A state is saved once the changes since the last weigh this, which takes some 40 ms to merge, and four times that
// one.
constexpr std::uint64_t least_leg_weight = 6 << 20;
constexpr std::uint64_t leg_weight_per_state_byte = 4;
// To forget costs a saved state. So it waits until the history is longer than its policy by one part in so many.
constexpr int forgetting_slack = 8;

/// The steps of a timeline's upkeep. Each says whether it changed a page, after which the reader is spent.
class Upkeep {
 public:
  Upkeep(const TimelineReader& reader, HistoryPages& pages, bool all) noexcept
      : reader_(reader), pages_(pages), all_(all) {}

  /// Makes the start of the history the first page of its chain.
  bool forget(const std::vector<HistoryPage>& listed) {
    const TimelineReader::Point start = reader_.start();
    const bool goes_on = start.id < reader_.end() && !reader_.legs().empty();
    if (goes_on) {
      const TimelineReader::Leg& first = reader_.legs().front();
      const bool is_due = all_ || (start.time - first.time) * forgetting_slack > reader_.present().now - start.time;
      if (start.id == first.id || !is_due) return false;
    }
    const Bytes state = goes_on ? reader_.load(start).save() : Bytes();
    EntryPacker rest;
    for (const HistoryPage& page : listed) {
      if (page.kind == HistoryPage::Kind::checkpoint || (goes_on && page.first > start.id)) continue;
      if (goes_on && page.last > start.id) {
        reader_.each_entry(page, start.time, [&](const PastEntry& entry) {
          if (entry.id > start.id) rest.add(entry);
        });
      }
      pages_.remove(page);
    }
    rest.write_to(pages_);
    if (goes_on) pages_.add_start(start.id, start.time, state);
    return true;
  }

  bool pack() {
    bool changed = false;
    for (const TimelineReader::Leg& leg : reader_.legs()) {
      Time time = leg.time;
      for (std::span rest(leg.changes); !rest.empty();) {
        std::size_t count = 1;
        std::uint64_t weight = rest[0]->weight;
        while (count < rest.size() && (weight += rest[count]->weight) <= full_page_weight) ++count;
        // Only the last group can grow further.
        if (count > 1 && (all_ || count < rest.size() || count >= least_pages_worth_packing)) {
          pack(rest.first(count), time);
          changed = true;
        }
        for (const HistoryPage* const page : rest.first(count)) time = std::max(time, page->time);
        rest = rest.subspan(count);
      }
    }
    return changed;
  }

  bool end_long_leg() {
    if (reader_.legs().empty() || reader_.legs().back().state == nullptr) return false;
    const TimelineReader::Leg& leg = reader_.legs().back();
    std::uint64_t weight = 0;
    Time time = leg.time;
    for (const HistoryPage* const page : leg.changes) {
      weight += page->weight;
      time = std::max(time, page->time);
    }
    if (weight < std::max(least_leg_weight, leg.state->weight * leg_weight_per_state_byte)) return false;
    pages_.add_start(reader_.end(), time, reader_.load_present().save());
    return true;
  }

 private:
  void pack(std::span<const HistoryPage* const> group, Time time) {
    EntryPacker packer;
    for (const HistoryPage* const page : group) {
      reader_.each_entry(*page, time, [&](const PastEntry& entry) { packer.add(entry); });
      time = std::max(time, page->time);
      pages_.remove(*page);
    }
    packer.write_to(pages_);
  }

  const TimelineReader& reader_;
  HistoryPages& pages_;
  bool all_;
};

}  // namespace

Timeline::Timeline(HistoryPages& pages, Present present) : pages_(pages), present_(std::move(present)) { list(); }

void Timeline::list() {
  listed_ = pages_.list();
  if (!std::ranges::is_sorted(listed_)) std::ranges::sort(listed_);
}

void Timeline::tidy() { upkeep(false); }
void Timeline::compact() { upkeep(true); }

void Timeline::upkeep(bool all) {
  if (Upkeep(TimelineReader(*this), pages_, all).forget(listed_)) list();
  if (Upkeep(TimelineReader(*this), pages_, all).pack()) list();
  if (Upkeep(TimelineReader(*this), pages_, all).end_long_leg()) list();
}

std::uint64_t Timeline::checkpoint(std::string_view label) {
  check_utf8(label, "a label");
  const auto refuse = [&](const std::string& cause) {
    throw Error(ErrorCode::invalid_input, "'" + std::string(label) + "' cannot label a checkpoint: " + cause);
  };
  if (label.empty() || label.size() > most_label_bytes)
    throw Error(ErrorCode::invalid_input, "a label has from 1 to " + std::to_string(most_label_bytes) + " bytes");
  if (parse_id(label) || parse_age(label) || starts_as_a_date(label)) refuse("it reads as an id or a time");
  for (const HistoryPage& page : listed_) {
    if (page.label == label) refuse("entry " + std::to_string(page.last) + " of \"" + present_.name + "\" has it");
  }
  const Bytes state = present_.state();
  pages_.add(
      {present_.id, HistoryPage::Kind::checkpoint, present_.id, std::string(label), present_.now, claimed_size(state)},
      state);
  list();
  return present_.id;
}

void Timeline::remove_checkpoint(std::string_view label) {
  check_utf8(label, "a label");
  const auto page = std::ranges::find(listed_, label, &HistoryPage::label);
  if (label.empty() || page == listed_.end())
    throw Error(ErrorCode::not_found, "\"" + present_.name + "\" has no checkpoint '" + std::string(label) + "'");
  pages_.remove(*page);
  listed_.erase(page);
}

}  // namespace aunar::detail
