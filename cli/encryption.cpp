#include "encryption.hpp"

#ifdef AUNAR_WITH_NET
#include "net/link_flags.hpp"
#endif

namespace aunar::cli {

#ifdef AUNAR_WITH_NET

Bytes encrypted(const Arguments& arguments, Bytes plain) { return encrypt(std::move(plain), key_of(arguments)); }

Bytes decrypted(const Arguments& arguments, std::string_view bytes) {
  const ByteView view = as_bytes(bytes);
  return decrypt({view.begin(), view.end()}, key_of(arguments), arguments.limits());
}

#else

Bytes encrypted(const Arguments& arguments, Bytes plain) {
  if (arguments.has("--key-file")) throw UsageError("--key-file needs a build with AUNAR_BUILD_NET");
  return plain;
}

Bytes decrypted(const Arguments& arguments, std::string_view bytes) {
  const ByteView view = as_bytes(bytes);
  return encrypted(arguments, {view.begin(), view.end()});
}

#endif

}  // namespace aunar::cli
