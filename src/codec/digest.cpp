#include <aunar/codec/digest.hpp>

#include <sodium.h>

namespace aunar {

Digest Digest::of(ByteView content) {
  Digest digest;
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.bytes.data()), digest.bytes.size(),
                     reinterpret_cast<const unsigned char*>(content.data()), content.size(), nullptr, 0);
  return digest;
}

std::string Digest::hex() const {
  std::string text(2 * bytes.size(), '\0');
  sodium_bin2hex(text.data(), text.size() + 1, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return text;
}

}  // namespace aunar
