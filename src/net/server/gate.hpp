#pragma once

#include <aunar/codec/digest.hpp>
#include <aunar/net/server.hpp>

#include "net/websocket/sockets.hpp"

namespace aunar::detail {

/// What a request's token gives.
struct Admission {
  Grant grant;
  /// Empty if the token names none.
  std::string user;
};

/// Decides who is let into a server, from their request's headers.
class Gate {
 public:
  /// Throws `Error` (invalid_input) for a malformed token or origin, or for an open server beyond loopback.
  explicit Gate(const ServerOptions& options);

  /// The best that the request offers, and its name.
  [[nodiscard]] static std::optional<std::pair<Protocol, std::string_view>> subprotocol(const HttpHeaders& headers);
  /// Only browsers send an origin, and they send it whichever page opens the connection.
  [[nodiscard]] bool allows_origin(const HttpHeaders& headers) const;
  /// Throws `Error` (denied) if the request has no token that the server knows.
  [[nodiscard]] Admission admit(const HttpHeaders& headers) const;

 private:
  // Digests are compared, so that not even a token's length shows in the time taken.
  std::vector<std::pair<Digest, Admission>> tokens_;
  std::vector<std::string> origins_;
};

}  // namespace aunar::detail
