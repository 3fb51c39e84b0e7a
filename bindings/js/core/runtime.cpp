// In the place of snprintf, which only nlohmann::json calls, and only for integers. The C library's own brings 128-bit
// arithmetic with it.

#include <cstdarg>
#include <cstddef>

/// Emscripten's vsnprintf with no floating point.
extern "C" int vsniprintf(char* out, std::size_t size, const char* format, std::va_list values);

extern "C" int aunar_snprintf(char* out, std::size_t size, const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  const int length = vsniprintf(out, size, format, values);
  va_end(values);
  return length;
}
