#pragma once

// Every source of the WebAssembly module starts with this file. nlohmann::json puts a message together at each place
// where it throws, but Aunar checks a value before it asks for it. Errors in JSON text take another way, and keep
// theirs.

namespace aunar::bindings {
[[noreturn]] void refuse_json();
}

#ifdef __EMSCRIPTEN__
#define JSON_THROW_USER(exception) ::aunar::bindings::refuse_json()
#endif
