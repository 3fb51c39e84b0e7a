// The module takes hashing and base64 from libsodium, and these in place of the rest of it.

#include <sodium.h>
#include <unistd.h>

#include <cstdlib>

int sodium_init() { return 0; }
void sodium_misuse() { std::abort(); }

void randombytes_buf(void* const buf, const size_t size) {
  if (::getentropy(buf, size) != 0) std::abort();
}
