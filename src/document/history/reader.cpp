#include "document/history/reader.hpp"

#include "document/access.hpp"
#include "document/history/times.hpp"
#include "document/replica.hpp"

namespace aunar::detail {

State& state_of(const Document& document) noexcept { return Access::replica(document).state; }

TimelineReader::TimelineReader(const Timeline& timeline) : pages_(timeline.pages_), present_(timeline.present_) {
  Time latest;
  for (const HistoryPage& page : timeline.listed_) {
    if (page.kind == HistoryPage::Kind::checkpoint) checkpoints_.push_back(&page);
    if (page.kind == HistoryPage::Kind::checkpoint || !present_.kept_since) continue;
    latest = std::max(latest, page.time);
    if (page.kind == HistoryPage::Kind::state) {
      legs_.push_back({&page, page.last, latest});
    } else if (!legs_.empty()) {
      legs_.back().changes.push_back(&page);
    } else if (&page == &timeline.listed_.back()) {
      throw Error(ErrorCode::damaged, "the history of \"" + present_.name + "\" has lost its first state");
    }
  }
  if (!present_.kept_since) return;
  const Time since = *present_.kept_since;
  if (legs_.empty()) legs_.push_back({nullptr, present_.id, since});
  start_ = last_where([&](const Point& point) { return point.time < since; });
  start_.time = std::max(start_.time, since);
}

std::uint64_t TimelineReader::end() const noexcept {
  if (legs_.empty()) return present_.id;
  return legs_.back().changes.empty() ? legs_.back().id : legs_.back().changes.back()->last;
}

void TimelineReader::each_entry(const HistoryPage& page, Time floor, FunctionRef<void(const PastEntry&)> visit) const {
  detail::each_entry(page, pages_.read(page), present_.limits, [&](PastEntry entry) {
    floor = entry.time = std::max(entry.time, floor);
    visit(entry);
  });
}

void TimelineReader::each_entry(const Leg& leg, std::uint64_t last, FunctionRef<void(const PastEntry&)> visit) const {
  Point reached{leg.id, leg.time};
  for (const HistoryPage* const page : leg.changes) {
    if (page->first > last) return;
    each_entry(*page, reached.time, [&](const PastEntry& entry) {
      if (entry.id <= reached.id || entry.id > last) return;
      reached = {entry.id, entry.time};
      visit(entry);
    });
  }
}

TimelineReader::Point TimelineReader::last_where(FunctionRef<bool(const Point&)> reached) const {
  Point found{legs_.front().id, legs_.front().time};
  if (!reached(found)) return found;
  for (const Leg& leg : legs_) {
    if (const Point point{leg.id, leg.time}; reached(point)) found = point;
    for (const HistoryPage* const page : leg.changes) {
      if (const Point point{page->last, std::max(found.time, page->time)}; reached(point)) {
        found = point;
        continue;
      }
      each_entry(*page, found.time, [&](const PastEntry& entry) {
        if (const Point point{entry.id, entry.time}; reached(point)) found = point;
      });
      return found;
    }
  }
  return found;
}

std::optional<TimelineReader::Point> TimelineReader::oldest() const {
  if (legs_.empty()) return std::nullopt;
  if (start_.id != 0) return start_;
  const std::vector<const HistoryPage*>& changes = legs_.front().changes;
  if (changes.empty()) return std::nullopt;
  return last_where([&](const Point& point) { return point.id <= changes.front()->first; });
}

void TimelineReader::refuse(const std::string& what) const {
  const std::optional<Point> first = oldest();
  std::string cause = legs_.empty() ? "no policy keeps its history" : "it has no entries yet";
  if (first) cause = "its oldest entry is " + std::to_string(first->id) + ", of " + format_time(first->time);
  throw Error(ErrorCode::not_found, "the history of \"" + present_.name + "\" has no " + what + ": " + cause);
}

TimelineReader::Point TimelineReader::find_id(std::uint64_t id) const {
  if (!legs_.empty() && id >= start_.id && id != 0) {
    if (const Point found = last_where([&](const Point& point) { return point.id <= id; }); found.id == id)
      return found;
  }
  for (const HistoryPage* const page : checkpoints_) {
    if (page->last == id) return {id, page->time, page};
  }
  refuse("entry " + std::to_string(id));
}

TimelineReader::Point TimelineReader::find_time(Time time) const {
  if (const std::optional<Point> first = oldest(); first && first->time <= time)
    return last_where([&](const Point& point) { return point.time <= time; });
  for (const HistoryPage* const page : checkpoints_) {
    if (page->time == time) return {page->last, time, page};
  }
  refuse("state as of " + format_time(time));
}

TimelineReader::Point TimelineReader::find(std::string_view when) const {
  check_utf8(when, "the name of a past state");
  for (const HistoryPage* const page : checkpoints_) {
    if (page->label == when) return {page->last, page->time, page};
  }
  if (const std::optional<std::uint64_t> id = parse_id(when)) return find_id(*id);
  if (const std::optional<Time> time = parse_time(when, present_.now)) return find_time(*time);
  throw Error(ErrorCode::not_found, "\"" + present_.name + "\" has no checkpoint '" + std::string(when) +
                                        "', and that is no id, time, date or age, such as 12, 2027-01-31T09:30:00Z, "
                                        "2027-01-31 or 3d");
}

Document TimelineReader::load_page(const HistoryPage* page) const {
  const Bytes bytes = page != nullptr ? pages_.read(*page) : present_.state();
  return bytes.empty() ? Document() : Document::load(bytes, present_.limits);
}

Document TimelineReader::load(const Point& point) const {
  if (point.checkpoint != nullptr) return load_page(point.checkpoint);
  const Leg* leg = &legs_.front();
  for (const Leg& later : legs_) leg = later.id <= point.id ? &later : leg;
  Document document = load(*leg);
  each_entry(*leg, point.id, [&](const PastEntry& entry) { state_of(document).merge(entry.facts(present_.limits)); });
  return document;
}

Document TimelineReader::load_present() const { return legs_.empty() ? load_page(nullptr) : load(Point{end(), {}}); }

}  // namespace aunar::detail
