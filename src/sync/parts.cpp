#include "sync/parts.hpp"

#include <aunar/error.hpp>

#include <algorithm>
#include <cassert>

namespace aunar::detail {

Digest read_digest(ByteReader& in) {
  Digest digest;
  std::ranges::copy(in.raw(digest.bytes.size()), digest.bytes.begin());
  return digest;
}

void MessagePart::write(ByteWriter& out) const {
  out.raw(digest.bytes);
  out.varint(total);
  out.varint(offset);
  out.sized(bytes);
}

void check_message_size(std::uint64_t size, const Limits& limits) {
  if (size <= limits.max_input_bytes) return;
  throw Error(ErrorCode::limit, "a message of " + std::to_string(size) +
                                    " bytes is over the limit for one input, which is " +
                                    std::to_string(limits.max_input_bytes));
}

MessagePart MessagePart::read(ByteReader& in) {
  const MessagePart part{read_digest(in), in.varint(), in.varint(), in.sized()};
  if (part.bytes.empty() || part.offset > part.total || part.bytes.size() > part.total - part.offset) {
    in.fail("a part is empty, or lies outside its message");
  }
  return part;
}

std::optional<Bytes> Assembly::add(const MessagePart& part) {
  assert(reaches(part));
  if (!is_of(part)) {
    digest_ = part.digest;
    total_ = part.total;
    bytes_ = Bytes();
  }
  const ByteView fresh = part.bytes.subspan(std::min<std::size_t>(size() - part.offset, part.bytes.size()));
  bytes_.insert(bytes_.end(), fresh.begin(), fresh.end());
  if (size() < total_) return std::nullopt;
  Bytes whole = std::exchange(bytes_, {});
  if (Digest::of(whole) != digest_) throw Error(ErrorCode::damaged, "the parts of a message do not match its digest");
  return whole;
}

}  // namespace aunar::detail
