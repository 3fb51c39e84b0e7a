#include <aunar/causal/dot_store.hpp>
#include <aunar/error.hpp>

#include <string>

#include "causal/ranges.hpp"

namespace aunar::detail {

Dot take_dots(const Context& context, Writer writer, std::uint64_t count) {
  const Dot first = context.next(writer);
  if (first.counter + count > counter_limit) refuse_counter();
  return first;
}

void refuse_reused_dot(Dot dot) {
  throw Error(ErrorCode::diverged, "two replicas both wrote as writer " + std::to_string(dot.writer) +
                                       ", and differ on its event " + std::to_string(dot.counter) +
                                       ": give each replica, and each copy of one, a writer of its own");
}

void DotSteps::write(ByteWriter& out, Dot dot) {
  // A context of many writers can hold more than 2^64 dots, so a gap is never summed across ranges. Each range that
  // is left behind is a 0, and a dot is one more than its gap within its range.
  for (; !range_->contains(dot); ++range_, passed_ = 0) out.varint(0);
  const std::uint64_t passed = dot.counter - range_->first.counter + 1;
  out.varint(passed - std::exchange(passed_, passed));
}

Dot DotSteps::read(ByteReader& in) {
  for (; range_ != end_; ++range_, passed_ = 0) {
    const std::uint64_t step = in.varint();
    if (step > range_->length - passed_) break;
    passed_ += step;
    if (step != 0) return range_->first + (passed_ - 1);
  }
  in.fail("a fact's dot is not in the context");
}

}  // namespace aunar::detail
