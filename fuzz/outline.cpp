#include "outline.hpp"

#include <aunar/codec/digest.hpp>
#include <aunar/codec/envelope.hpp>

#include <xxhash.h>

namespace aunar::fuzz {
namespace {

// A mark is these two bytes, then one of those below.
constexpr std::string_view mark_start = "\xF5\xF7";
constexpr char opens = '(', ends_checksummed = ')', ends_sized = ']', ends_part = '}', ends_piece = '|';

std::string marked(const std::string& inner, char end) {
  return std::string(mark_start) + opens + inner + std::string(mark_start) + end;
}

void write_marked(ByteWriter& out, ByteView inner, char end) {
  if (end == ends_checksummed) {
    out.raw(inner);
    const XXH32_hash_t checksum = XXH32(inner.data(), inner.size(), 0);
    for (int shift = 24; shift >= 0; shift -= 8) out.byte(static_cast<std::uint8_t>(checksum >> shift));
    return;
  }
  if (end == ends_part) {
    out.raw(Digest::of(inner).bytes);
    out.varint(inner.size());
    out.varint(0);
  }
  out.sized(inner);
}

}  // namespace

std::vector<Bytes> fill_in(std::string_view outline) {
  std::vector<Bytes> pieces;
  std::vector<ByteWriter> open(1);
  while (true) {
    const std::size_t at = outline.find(mark_start);
    open.back().raw(as_bytes(outline.substr(0, at)));
    const bool last = at == std::string_view::npos || at + mark_start.size() == outline.size();
    const char mark = last ? ends_piece : outline[at + mark_start.size()];
    if (mark == opens) {
      open.emplace_back();
    } else if (mark == ends_piece) {
      pieces.push_back(std::move(open.back()).take());
      open.assign(1, {});
    } else if (open.size() > 1) {
      write_marked(open[open.size() - 2], open.back().view(), mark);
      open.pop_back();
    }
    if (last) return pieces;
    outline.remove_prefix(at + mark_start.size() + 1);
  }
}

std::string next_piece() { return std::string(mark_start) + ends_piece; }
std::string checksummed(const std::string& inner) { return marked(inner, ends_checksummed); }
std::string sized(const std::string& inner) { return marked(inner, ends_sized); }
std::string as_part(const std::string& inner) { return marked(inner, ends_part); }

std::string outline_of(ByteView sealed) {
  if (sealed.empty()) return {};
  const detail::Format format = *detail::claimed_format(sealed);
  const detail::Unsealed envelope(format, sealed);
  ByteReader in(envelope.body());
  std::string outline(1, static_cast<char>(sealed[0] & ~std::byte{0x08}));
  if (format == detail::Format::bundle || format == detail::Format::summary) {
    outline += as_chars(in.raw(1));
    while (!in.done()) {
      outline += sized(std::string(in.string()));
      outline += sized(outline_of(in.sized()));
      if (format == detail::Format::bundle) outline += sized(outline_of(in.sized()));
    }
  }
  outline += as_chars(in.rest());
  return checksummed(outline);
}

}  // namespace aunar::fuzz
