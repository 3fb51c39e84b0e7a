#include "document/facts/byline.hpp"

#include "codec/utf8.hpp"

namespace aunar::detail {

std::optional<Byline> Byline::of(const Fact& fact) {
  return read_note<Byline>(fact, NoteTag::byline, [](ByteReader& in) {
    const std::uint64_t minutes = in.varint();
    Byline byline{.author = std::string(in.string())};
    read_ranges(in, byline.dots);
    const auto names_facts = [](DotRange dots) { return in_lane(dots, Lane::places) || in_lane(dots, Lane::facts); };
    if (std::cmp_greater(minutes, last_minute.time_since_epoch().count()) || byline.author.empty() ||
        byline.author.size() > most_author_bytes || !is_utf8(byline.author) ||
        !std::ranges::all_of(byline.dots, names_facts))
      in.fail("a byline is malformed");
    byline.minute += Minute::duration(minutes);
    return byline;
  });
}

Payload Byline::payload() const {
  ByteWriter out;
  out.varint(static_cast<std::uint64_t>(minute.time_since_epoch().count()));
  out.string(author);
  write_ranges(out, dots);
  return note_payload(NoteTag::byline, out.view());
}

}  // namespace aunar::detail
