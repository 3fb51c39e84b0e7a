#include <aunar/lattice/encoding.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace aunar::detail {

void write_double(ByteWriter& out, double value) {
  if (std::isnan(value)) throw Error(ErrorCode::invalid_input, "NaN cannot be encoded: it does not equal itself");
  out.fixed64(value == 0 ? 0 : std::bit_cast<std::uint64_t>(value));
}

double read_double(ByteReader& in) {
  const auto value = std::bit_cast<double>(in.fixed64());
  if (std::isnan(value) || (value == 0 && std::signbit(value))) in.fail("a number is NaN or -0.0");
  return value;
}

void expect_type(ByteReader& in, std::string_view expected) {
  const std::string_view found = in.string();
  if (found == expected) return;
  // The name came from outside, and the message may go to a terminal.
  std::string shown(found.substr(0, 200));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  throw Error(ErrorCode::wrong_kind, "this value's type is " + shown + ", not " + std::string(expected));
}

}  // namespace aunar::detail
