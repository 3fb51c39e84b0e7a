#include "memo.hpp"

#include <aunar/document/timeline.hpp>

namespace aunar::bindings {

bool Memo::follow(Document& document) {
  std::optional<Bytes> removed = detail::take_removed(document);
  if (removed) removed_ = std::move(*removed);
  return removed.has_value();
}

Bytes Memo::encode() const {
  if (writers_.empty() && removed_.empty()) return {};
  ByteWriter out;
  out.varint(writers_.size());
  for (const Writer writer : writers_) out.fixed64(writer);
  out.raw(removed_);
  return std::move(out).take();
}

std::optional<Bytes> Memo::take() {
  Bytes bytes = encode();
  if (bytes == saved_) return std::nullopt;
  return saved_ = std::move(bytes);
}

void Memo::join(ByteView bytes, Document& document) {
  try {
    ByteReader in(bytes);
    for (std::uint64_t left = in.varint(); left > 0; --left) writers_.insert(in.fixed64());
    detail::add_removed(document, in.rest());
    follow(document);
    saved_.assign(bytes.begin(), bytes.end());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see the header.
  }
}

}  // namespace aunar::bindings
