#include "codec/utf8.hpp"

#include <boost/locale/utf.hpp>

namespace aunar::detail {

std::size_t find_invalid_utf8(std::string_view text) noexcept {
  namespace utf = boost::locale::utf;
  for (std::string_view::const_iterator next = text.begin(); next != text.end();) {
    const auto offset = static_cast<std::size_t>(next - text.begin());
    const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.end());
    if (decoded == utf::illegal || decoded == utf::incomplete) return offset;
  }
  return std::string_view::npos;
}

}  // namespace aunar::detail
