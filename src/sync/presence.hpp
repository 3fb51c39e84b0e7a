#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace aunar::detail {

/// One client's presence, as JSON text.
using PresenceByDocument = std::map<std::string, std::string, std::less<>>;

/// Throws `Error` (invalid_input or limit) unless `json` is empty or may be a presence.
void check_presence(std::string_view json);

/// Sets a presence, or with empty `json` clears it, and says whether that changed it. Throws as `check_presence` does.
bool put_presence(PresenceByDocument& presence, std::string_view document, std::string_view json);

}  // namespace aunar::detail
