#include "sync/peer/stream.hpp"

#include <algorithm>
#include <cassert>

namespace aunar::detail {
namespace {

constexpr std::size_t max_frames_in_flight = 1024;
// Frames that come early are dropped past this, and the sender repeats them.
constexpr std::size_t max_early_bytes = 2 * max_frame_bytes;
// A message of two bytes takes a hundred once decoded, so their number is bounded too.
constexpr std::size_t max_messages_a_frame = 4096;

}  // namespace

bool OutStream::has_room() const noexcept {
  return queued_bytes_ + bytes_in_flight_ < options_->window_bytes && in_flight_.size() < max_frames_in_flight;
}

void OutStream::queue(const wire::Message& message) {
  queued_bytes_ += queue_.emplace_back(wire::encode_message(message)).size();
}

void OutStream::pop() {
  assert(queued_bytes_ >= queue_.front().size());
  queued_bytes_ -= queue_.front().size();
  queue_.pop_front();
  offset_ = 0;
}

std::optional<OutStream::Payload> OutStream::next() {
  if (queue_.empty() || bytes_in_flight_ >= options_->window_bytes || in_flight_.size() >= max_frames_in_flight) {
    return std::nullopt;
  }
  const std::size_t room = options_->frame_bytes - wire::frame_overhead;
  ByteWriter out;
  ++last_number_;
  if (queue_.front().size() > room) {
    pack_part(out, room);
  } else {
    for (std::size_t count = 0; count < max_messages_a_frame; ++count) {
      if (queue_.empty() || out.size() + queue_.front().size() > room) break;
      out.sized(queue_.front());
      pop();
    }
  }
  Payload payload{last_number_, out.size(), std::move(out).take()};
  bytes_in_flight_ += payload.size;
  assert(payload.size > 0 && (in_flight_.empty() || in_flight_.back().number + 1 == payload.number));
  in_flight_.push_back(options_->resend_after.count() != 0 ? payload : Payload{payload.number, payload.size});
  return payload;
}

void OutStream::pack_part(ByteWriter& out, std::size_t room) {
  const ByteView message = queue_.front();
  assert(offset_ < message.size());
  if (offset_ == 0) {
    digest_ = Digest::of(message);
    first_part_ = last_number_;
  }
  const ByteView bytes = message.subspan(offset_, std::min(room, message.size() - offset_));
  out.varint(0);
  MessagePart{digest_, message.size(), offset_, bytes}.write(out);
  offset_ += bytes.size();
  if (offset_ == message.size()) pop();
}

bool OutStream::wants_receipt() const noexcept {
  return options_->resend_after.count() != 0 || offset_ != 0 || bytes_in_flight_ >= options_->window_bytes / 4 ||
         in_flight_.size() >= max_frames_in_flight / 4;
}

bool OutStream::take_receipt(std::uint64_t receipt, std::uint64_t assembled) {
  if (receipt > last_number_) throw Error(ErrorCode::damaged, "a receipt came for a frame that was never sent");
  // The peer may have kept the start of this message from a connection that was cut.
  if (offset_ != 0 && receipt >= first_part_ && assembled < queue_.front().size()) {
    offset_ = std::max<std::size_t>(offset_, assembled);
  }
  const std::size_t before = in_flight_.size();
  for (; !in_flight_.empty() && in_flight_.front().number <= receipt; in_flight_.pop_front()) {
    bytes_in_flight_ -= in_flight_.front().size;
  }
  assert(in_flight_.empty() == (bytes_in_flight_ == 0));
  return in_flight_.size() != before;
}

void InStream::take(std::uint64_t number, Bytes payload, Assembly& assembly, const Limits& limits,
                    std::vector<wire::Message>& messages) {
  if (number <= receipt_ || early_.contains(number)) return;
  const bool fits = number - receipt_ <= max_frames_in_flight && early_bytes_ < max_early_bytes;
  if (number != receipt_ + 1 && !fits) return;
  early_bytes_ += payload.size();
  early_.emplace(number, std::move(payload));
  while (!early_.empty() && early_.begin()->first == receipt_ + 1) {
    const auto next = early_.extract(early_.begin());
    early_bytes_ -= next.mapped().size();
    ++receipt_;
    unpack(next.mapped(), assembly, limits, messages);
  }
}

void InStream::unpack(ByteView payload, Assembly& assembly, const Limits& limits,
                      std::vector<wire::Message>& messages) {
  ByteReader in(payload);
  for (std::size_t count = 0; !in.done(); ++count) {
    if (count == max_messages_a_frame) in.fail("a frame holds too many messages");
    if (const ByteView message = in.sized(); !message.empty()) {
      messages.push_back(wire::decode_message(message, limits));
      continue;
    }
    const MessagePart part = MessagePart::read(in);
    if (part.total > limits.max_input_bytes) {
      pass_over(part, limits, messages);
      continue;
    }
    skip_to_ = 0;
    if (!assembly.reaches(part)) in.fail("a part does not continue its message");
    if (const auto whole = assembly.add(part)) messages.push_back(wire::decode_message(*whole, limits));
  }
}

void InStream::pass_over(const MessagePart& part, const Limits& limits, std::vector<wire::Message>& messages) {
  if (skip_to_ == 0 || part.offset == 0) {
    auto document = part.offset == 0 ? wire::changed_document(part.bytes) : std::nullopt;
    if (!document) return check_message_size(part.total, limits);
    messages.emplace_back(wire::Change{.document = std::move(*document), .passed_over = part.total});
  }
  skip_to_ = part.offset + part.bytes.size() == part.total ? 0 : part.total - 1;
}

}  // namespace aunar::detail
