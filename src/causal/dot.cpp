#include <aunar/causal/dot.hpp>
#include <aunar/error.hpp>

#include <sodium.h>

namespace aunar {

Writer random_writer() {
  static const bool ready = sodium_init() >= 0;
  if (!ready) throw Error(ErrorCode::io, "the system's random source is not available");
  Writer writer = 0;
  randombytes_buf(&writer, sizeof writer);
  return writer;
}

}  // namespace aunar
