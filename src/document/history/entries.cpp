#include "document/history/entries.hpp"

#include <aunar/codec/envelope.hpp>

#include "codec/utf8.hpp"

namespace aunar::detail {
namespace {

// No envelope starts with this. A page that does is one entry, as it came.
constexpr std::byte lone_entry{0};
constexpr std::size_t short_body_limit = 128;
// To merge an entry costs about what this many more bytes would.
constexpr std::uint64_t entry_overhead = 64;

std::string_view read_user(ByteReader& in) {
  const std::string_view user = in.string();
  if (!is_utf8(user)) in.fail("the name of a user is not UTF-8");
  return user;
}

/// Turns rows of `size` bytes into columns of their differences, or back.
Bytes transposed(ByteView from, std::size_t size, bool to_columns) {
  Bytes to(from.size());
  const std::size_t rows = from.size() / size;
  for (std::size_t column = 0; column < size; ++column) {
    unsigned above = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t in_row = (row * size) + column;
      const std::size_t in_column = (column * rows) + row;
      if (to_columns) {
        const auto byte = static_cast<unsigned>(from[in_row]);
        to[in_column] = static_cast<std::byte>(byte - std::exchange(above, byte));
      } else {
        to[in_row] = static_cast<std::byte>(above += static_cast<unsigned>(from[in_column]));
      }
    }
  }
  return to;
}

void each_packed_entry(const HistoryPage& page, ByteReader in, FunctionRef<void(const PastEntry&)> visit) {
  const std::size_t count = in.count(4);
  ByteReader ids(in.sized());
  ByteReader times(in.sized());
  ByteReader users(in.sized());
  ByteReader sizes(in.sized());
  std::vector<std::uint64_t> totals(short_body_limit);
  for (ByteReader all = sizes; !all.done();) {
    if (const std::uint64_t size = all.varint(); size < short_body_limit) totals[size] += size;
  }
  std::vector<Bytes> rows(short_body_limit);
  std::vector<ByteReader> short_bodies(short_body_limit);
  for (std::size_t size = 1; size < short_body_limit; ++size)
    short_bodies[size] = ByteReader(rows[size] = transposed(in.raw(totals[size]), size, false));

  PastEntry entry;
  std::uint64_t milliseconds = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t before = std::exchange(entry.id, entry.id + ids.varint());
    if (entry.id <= before || entry.id > page.last) in.fail("the entries of a history are out of order");
    entry.time = Time(Time::duration(milliseconds += times.varint()));
    if (users.byte() != 0) entry.user = read_user(users);
    const std::uint64_t size = sizes.varint();
    entry.body = (size < short_body_limit ? short_bodies[size] : in).raw(size);
    visit(entry);
  }
  if (entry.id != page.last) in.fail("a page of a history lacks entries");
}

}  // namespace

Facts PastEntry::facts(const Limits& limits) const {
  Facts facts;
  facts.decode_body(body, limits);
  return facts;
}

void HistoryPages::add_entry(std::uint64_t id, Time time, std::string_view user, ByteView delta) {
  ByteWriter out;
  out.raw(std::span(&lone_entry, 1));
  out.string(user);
  out.raw(delta);
  add({.last = id, .first = id, .time = time, .weight = claimed_size(delta) + entry_overhead}, out.view());
}

void HistoryPages::add_start(std::uint64_t id, Time since, ByteView state) {
  add({.last = id, .kind = HistoryPage::Kind::state, .first = id, .time = since, .weight = claimed_size(state)}, state);
}

std::vector<HistoryPage> MemoryPages::list() {
  std::vector<HistoryPage> all;
  all.reserve(pages.size());
  for (const auto& [page, bytes] : pages) all.push_back(page);
  return all;
}

std::uint64_t claimed_page_size(const HistoryPage& page, ByteView bytes) {
  if (page.kind != HistoryPage::Kind::changes || bytes.empty() || bytes[0] != lone_entry) return claimed_size(bytes);
  ByteReader in(bytes.subspan(1));
  in.sized();
  return claimed_size(in.rest());
}

void each_entry(const HistoryPage& page, ByteView bytes, const Limits& limits,
                FunctionRef<void(const PastEntry&)> visit) {
  if (bytes.empty() || bytes[0] != lone_entry)
    return each_packed_entry(page, ByteReader(Unsealed(Format::history, bytes, limits).body()), visit);
  ByteReader in(bytes.subspan(1));
  const std::string_view user = read_user(in);
  visit({page.last, page.time, user, Unsealed(Format::document, in.rest(), limits).body()});
}

void EntryPacker::add(const PastEntry& entry) {
  if (count_++ == 0) page_.first = entry.id;
  ids_.varint(entry.id - std::exchange(page_.last, entry.id));
  times_.varint(static_cast<std::uint64_t>((entry.time - std::exchange(page_.time, entry.time)).count()));
  users_.byte(entry.user != user_ ? 1 : 0);
  if (entry.user != user_) users_.string(user_ = entry.user);
  const std::size_t size = entry.body.size();
  sizes_.varint(size);
  page_.weight += size + entry_overhead;
  if (size >= short_body_limit) return long_bodies_.raw(entry.body);
  short_bodies_.resize(short_body_limit);
  short_bodies_[size].insert(short_bodies_[size].end(), entry.body.begin(), entry.body.end());
}

void EntryPacker::write_to(HistoryPages& pages) const {
  if (count_ == 0) return;
  ByteWriter head;
  head.varint(count_);
  for (const ByteWriter* const column : {&ids_, &times_, &users_, &sizes_}) head.sized(column->view());
  ByteWriter columns;
  for (std::size_t size = 1; size < short_bodies_.size(); ++size)
    columns.raw(transposed(short_bodies_[size], size, true));
  pages.add(page_, seal(Format::history, std::array{head.view(), columns.view(), long_bodies_.view()}));
}

}  // namespace aunar::detail
