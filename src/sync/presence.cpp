#include "sync/presence.hpp"

#include <aunar/sync/peer_protocol.hpp>

#include <nlohmann/json.hpp>

namespace aunar::detail {

void check_presence(std::string_view json) {
  if (json.size() > max_presence_bytes) {
    throw Error(ErrorCode::limit, "a presence of " + std::to_string(json.size()) + " bytes is over the limit of " +
                                      std::to_string(max_presence_bytes));
  }
  // The parser would pass over a byte-order mark and stop at a NUL, which a browser's would refuse.
  const bool stray = json.starts_with('\xEF') || json.find('\0') != std::string_view::npos;
  if (stray || (!json.empty() && !nlohmann::json::accept(json))) {
    throw Error(ErrorCode::invalid_input, "a presence must be JSON");
  }
}

bool put_presence(PresenceByDocument& presence, std::string_view document, std::string_view json) {
  check_presence(json);
  const auto found = presence.find(document);
  if (found == presence.end()) {
    if (json.empty()) return false;
    if (presence.size() == max_presence_documents) {
      throw Error(ErrorCode::limit,
                  "a client can be present in at most " + std::to_string(max_presence_documents) + " documents");
    }
    presence.emplace(document, json);
  } else if (json.empty()) {
    presence.erase(found);
  } else {
    if (found->second == json) return false;
    found->second = json;
  }
  return true;
}

}  // namespace aunar::detail
