#pragma once

#include "command.hpp"

#include <aunar/codec/bytes.hpp>

namespace aunar::cli {

inline const Parameter key_parameter{"[--key-file FILE]", "encrypt and decrypt with this key, from `aunar keygen`"};

// With no `--key-file`, these pass plain bytes through. Encryption is part of aunar::net, so without that they refuse
// one.

[[nodiscard]] Bytes encrypted(const Arguments& arguments, Bytes plain);
[[nodiscard]] Bytes decrypted(const Arguments& arguments, std::string_view bytes);

}  // namespace aunar::cli
