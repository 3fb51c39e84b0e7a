// In the place of those functions of the libraries that would bring much code for the little that is asked of them.

#include <aunar/error.hpp>

#include <cstdarg>
#include <cstddef>
#include <string>

#include "json_failure.hpp"

void aunar::bindings::refuse_json() {
  throw Error(ErrorCode::invalid_input, "a JSON value is not of the type that it must be, or a string is not UTF-8");
}

/// Only nlohmann::json calls snprintf, and only for four hexadecimal digits, as `%.4X` or `%04x`.
extern "C" int aunar_snprintf(char* out, std::size_t size, const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  std::string text;
  for (; *format != '\0'; ++format) {
    if (*format != '%') {
      text += *format;
      continue;
    }
    format += 3;
    const char* const digits = *format == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    const unsigned number = va_arg(values, unsigned);
    for (int shift = 12; shift >= 0; shift -= 4) text += digits[(number >> shift) % 16];
  }
  va_end(values);
  out[text.copy(out, size - 1)] = '\0';
  return static_cast<int>(text.size());
}

#ifdef __EMSCRIPTEN__
// Only std::random_device calls this. libc++'s has the words for every errno, and all of printf.
_LIBCPP_BEGIN_NAMESPACE_STD
void __throw_system_error(int /*number*/, const char* what) { throw aunar::Error(aunar::ErrorCode::io, what); }

// The unordered containers ask for the first prime from `least` on. libc++'s search is unrolled 48 times.
size_t __next_prime(size_t least) {
  if (least <= 2) return least == 0 ? 0 : 2;
  for (size_t odd = least | 1U;; odd += 2) {
    size_t divisor = 3;
    while (divisor <= odd / divisor && odd % divisor != 0) divisor += 2;
    if (divisor > odd / divisor) return odd;
  }
}
_LIBCPP_END_NAMESPACE_STD
#endif
