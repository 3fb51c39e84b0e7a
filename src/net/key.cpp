// Encrypted bytes are an envelope whose body is a random 24-byte nonce, the ciphertext and its 16-byte tag.
// The envelope's own checksum needs no key, which is how damage is told from a wrong key.

#include <aunar/codec/digest.hpp>
#include <aunar/codec/envelope.hpp>
#include <aunar/error.hpp>
#include <aunar/net/key.hpp>

#include "platform/files.hpp"

#include <sodium.h>

#include <system_error>

namespace aunar {
namespace {

constexpr std::string_view key_label = "aunar-key-1-";
constexpr std::size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;
// Far more than a key and any white space around it, and a bound on reading a file that is something else.
constexpr std::size_t longest_key_file = 4096;

void start_sodium() {
  if (sodium_init() < 0) throw Error(ErrorCode::io, "libsodium could not start");
}

unsigned char* unsigned_chars(Bytes& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

Key Key::generate() {
  start_sodium();
  Key key;
  crypto_aead_xchacha20poly1305_ietf_keygen(key.secret_.data());
  return key;
}

Key Key::parse(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::invalid_input, "this is UTF-16 text: save the key as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  constexpr std::string_view space = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(space) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  if (!text.starts_with(key_label)) {
    throw Error(ErrorCode::invalid_input, "this is not a key: `aunar keygen` makes one");
  }
  text.remove_prefix(key_label.size());
  Key key;
  if (text.size() != 2 * key.secret_.size() || sodium_hex2bin(key.secret_.data(), key.secret_.size(), text.data(),
                                                              text.size(), nullptr, nullptr, nullptr) != 0) {
    throw Error(ErrorCode::invalid_input, "this key was cut or altered: it must end in 64 hexadecimal digits");
  }
  return key;
}

Key Key::load(const std::filesystem::path& file) {
  try {
    Bytes text = detail::read_start(file, longest_key_file);
    const Key key = parse(as_chars(text));
    sodium_memzero(text.data(), text.size());
    return key;
  } catch (const std::system_error& failure) {
    throw Error(ErrorCode::io, "cannot read the key file " + file.string() + ": " + failure.code().message());
  } catch (const Error& error) {
    throw Error(error.code(), file.string() + ": " + error.what());
  }
}

Key::~Key() { sodium_memzero(secret_.data(), secret_.size()); }

std::string Key::text() const {
  std::string text(key_label);
  text.resize(key_label.size() + 2 * secret_.size());
  sodium_bin2hex(text.data() + key_label.size(), 2 * secret_.size() + 1, secret_.data(), secret_.size());
  return text;
}

std::string Key::fingerprint() const { return Digest::of(std::as_bytes(std::span(secret_))).hex(); }

Bytes encrypt(Bytes plain, const std::optional<Key>& key) {
  if (!key) return plain;
  start_sodium();
  Bytes body(nonce_size + plain.size() + tag_size);
  unsigned char* const nonce = unsigned_chars(body);
  randombytes_buf(nonce, nonce_size);
  crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + nonce_size, nullptr, unsigned_chars(plain), plain.size(), nullptr,
                                             0, nullptr, nonce, key->secret_.data());
  return detail::seal(detail::Format::encrypted, body);
}

Bytes decrypt(Bytes bytes, const std::optional<Key>& key, const Limits& limits) {
  if (detail::claimed_format(bytes) != detail::Format::encrypted) {
    if (!key) return bytes;
    const detail::Unsealed intact(detail::Format::bundle, bytes, limits);
    throw Error(ErrorCode::denied, "this is not encrypted, and with a key only encrypted data is accepted");
  }
  const detail::Unsealed envelope(detail::Format::encrypted, bytes, limits);
  if (!key) throw Error(ErrorCode::denied, "this is encrypted, and no key was given (--key-file)");
  start_sodium();
  const ByteView body = envelope.body();
  if (body.size() < nonce_size + tag_size) throw Error(ErrorCode::damaged, "damaged data: it ends too soon");
  const auto* const nonce = reinterpret_cast<const unsigned char*>(body.data());
  Bytes plain(body.size() - nonce_size - tag_size);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(unsigned_chars(plain), nullptr, nullptr, nonce + nonce_size,
                                                 body.size() - nonce_size, nullptr, 0, nonce,
                                                 key->secret_.data()) != 0) {
    throw Error(ErrorCode::denied, "wrong key: this was encrypted with another one, or was forged");
  }
  return plain;
}

}  // namespace aunar
