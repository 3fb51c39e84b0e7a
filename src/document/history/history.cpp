// `History`, and a timeline as it goes to a peer.

#include <aunar/codec/envelope.hpp>

#include "document/facts/byline.hpp"
#include "document/facts/value.hpp"
#include "document/history/reader.hpp"

namespace aunar {
namespace detail {
namespace {

void write_time(ByteWriter& out, Time time) { out.signed_varint(time.time_since_epoch().count()); }

Time read_time(ByteReader& in) {
  const Time time{Time::duration(in.signed_varint())};
  if (time < Time() || time > Byline::last_minute) in.fail("a time is out of range");
  return time;
}

std::string read_text(ByteReader& in) {
  const std::string_view text = in.string();
  if (!is_utf8(text)) in.fail("a name is not UTF-8");
  return std::string(text);
}

}  // namespace

Bytes Timeline::encode() const {
  MemoryPages kept;
  for (const HistoryPage& page : listed_) kept.add(page, pages_.read(page));
  Timeline copy(kept, present_);
  copy.compact();
  const TimelineReader reader(copy);
  const bool needs_state = reader.legs().empty() ? !kept.pages.empty() : reader.legs().front().state == nullptr;

  ByteWriter out;
  out.string(present_.name);
  write_time(out, present_.now);
  out.byte(present_.kept_since ? 1 : 0);
  if (present_.kept_since) write_time(out, *present_.kept_since);
  out.varint(present_.id);
  out.sized(needs_state ? present_.state() : Bytes());
  for (const auto& [page, bytes] : kept.pages) {
    out.byte(static_cast<std::uint8_t>(page.kind));
    out.varint(page.first);
    out.varint(page.last);
    out.string(page.label);
    write_time(out, page.time);
    out.sized(bytes);
  }
  return seal(Format::history, out.view());
}

Timeline::Present Timeline::decode(ByteView bytes, const Limits& limits, MemoryPages& pages) {
  const Unsealed envelope(Format::history, bytes, limits);
  ByteReader in(envelope.body(), limits);
  Present present{.name = read_text(in), .now = read_time(in), .limits = limits};
  if (in.byte() != 0) present.kept_since = read_time(in);
  present.id = in.varint();
  const ByteView state = in.sized();
  present.state = [copy = Bytes(state.begin(), state.end())] { return copy; };
  while (!in.done()) {
    HistoryPage page{.kind = static_cast<HistoryPage::Kind>(in.byte()), .first = in.varint()};
    page.last = in.varint();
    page.label = read_text(in);
    page.time = read_time(in);
    if (page.kind > HistoryPage::Kind::checkpoint) in.fail("a page of a history is of no known kind");
    const ByteView content = in.sized();
    in.spend(sizeof page +
             static_cast<std::size_t>(std::min<std::uint64_t>(claimed_page_size(page, content), SIZE_MAX / 2)));
    pages.add(page, content);
  }
  return present;
}

History Timeline::decode(ByteView bytes, const Limits& limits, std::string author) {
  const auto pages = std::make_shared<MemoryPages>();
  Present present = decode(bytes, limits, *pages);
  present.author = std::move(author);
  return handle([pages, present](FunctionRef<void(const Timeline&)> use) { use(Timeline(*pages, present)); });
}

Document Timeline::at(std::string_view when) const {
  const TimelineReader reader(*this);
  Document past = reader.load(reader.find(when));
  past.set_author(present_.author);
  return past;
}

}  // namespace detail

std::vector<HistoryEntry> History::log(std::string_view path, std::size_t limit) const {
  std::vector<HistoryEntry> entries;
  lend_([&](const detail::Timeline& timeline) { entries = timeline.log(path, limit); });
  return entries;
}

Document History::at(const When& when) const {
  Document past;
  lend_([&](const detail::Timeline& timeline) { past = timeline.at(when.text()); });
  return past;
}

Json History::diff(const When& from, const std::optional<When>& to, Unit unit) const {
  Json operations;
  lend_([&](const detail::Timeline& timeline) {
    operations = timeline.diff(from.text(), to ? std::optional<std::string_view>(to->text()) : std::nullopt, unit);
  });
  return operations;
}

}  // namespace aunar
