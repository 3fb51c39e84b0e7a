#include "net/server/gate.hpp"

#include "codec/utf8.hpp"
#include "net/websocket/web.hpp"
#include "sync/peer/wire.hpp"

#include <sodium.h>

#include <algorithm>

namespace aunar::detail {
namespace {

// Electron sends this for every page that it loads from a file. A browser sends "null", as any sandboxed page can.
constexpr std::string_view file_origin = "file://";
// As for an author. OpenID Connect allows a subject 255.
constexpr std::size_t max_user_bytes = 256;

std::vector<std::string_view> offered_subprotocols(const HttpHeaders& headers) {
  std::vector<std::string_view> offered;
  for (const auto& [name, value] : headers) {
    if (name == "sec-websocket-protocol") std::ranges::copy(split_list(value), std::back_inserter(offered));
  }
  return offered;
}

std::optional<std::string> presented_secret(const HttpHeaders& headers) {
  constexpr std::string_view bearer = "bearer ";
  for (const auto& [name, value] : headers) {
    if (name == "authorization" && lower_case(value).starts_with(bearer)) return value.substr(bearer.size());
  }
  for (std::string_view offer : offered_subprotocols(headers)) {
    if (!offer.starts_with(token_subprotocol)) continue;
    offer.remove_prefix(token_subprotocol.size());
    std::string secret(offer.size(), '\0');
    std::size_t size = 0;
    const int failed = sodium_hex2bin(reinterpret_cast<unsigned char*>(secret.data()), secret.size(), offer.data(),
                                      offer.size(), nullptr, &size, nullptr);
    return secret.substr(0, failed != 0 ? 0 : size);
  }
  return std::nullopt;
}

/// As a browser spells it, with no default port.
std::string origin_of(const Url& url) {
  const bool usual = (url.scheme == "https" && url.port == "443") || (url.scheme == "http" && url.port == "80");
  return url.scheme + "://" + url.authority.substr(0, usual ? url.authority.rfind(':') : std::string::npos);
}

}  // namespace

Gate::Gate(const ServerOptions& options) {
  for (const AccessToken& token : options.tokens) {
    check_secret(token.secret);
    wire::check_terms({}, token.grant);
    if (token.user.size() > max_user_bytes || find_invalid_utf8(token.user) != std::string::npos) {
      throw Error(ErrorCode::invalid_input, "a token's user must be at most 256 bytes of UTF-8");
    }
    const Digest digest = Digest::of(as_bytes(token.secret));
    if (std::ranges::any_of(tokens_, [&](const auto& known) { return known.first == digest; })) {
      throw Error(ErrorCode::invalid_input, "one token is given twice");
    }
    tokens_.emplace_back(digest, Admission{token.grant, token.user});
  }
  if (tokens_.empty() && !is_loopback(options.host)) {
    throw Error(ErrorCode::invalid_input, "listening on " + options.host + ", beyond loopback, needs a token");
  }
  for (const std::string& origin : options.origins) {
    if (lower_case(origin) == file_origin) {
      origins_.emplace_back(file_origin);
      continue;
    }
    const auto url = Url::parse(origin);
    if (!url || url->target != "/") {
      throw Error(ErrorCode::invalid_input, "'" + origin + "' is not an origin, such as https://app.example.org");
    }
    origins_.push_back(origin_of(*url));
  }
}

std::optional<std::pair<Protocol, std::string_view>> Gate::subprotocol(const HttpHeaders& headers) {
  return best_subprotocol(offered_subprotocols(headers));
}

bool Gate::allows_origin(const HttpHeaders& headers) const {
  return std::ranges::all_of(headers, [&](const auto& header) {
    if (header.first != "origin") return true;
    if (header.second == file_origin) return std::ranges::count(origins_, file_origin) != 0;
    const auto url = Url::parse(header.second);
    return url && (origins_.empty() ? is_loopback(url->host) : std::ranges::count(origins_, origin_of(*url)) != 0);
  });
}

Admission Gate::admit(const HttpHeaders& headers) const {
  if (tokens_.empty()) return {};
  const auto secret = presented_secret(headers);
  if (!secret) throw Error(ErrorCode::denied, "this server needs a token");
  const Digest presented = Digest::of(as_bytes(*secret));
  const Admission* found = nullptr;
  for (const auto& [digest, admission] : tokens_) {
    if (sodium_memcmp(digest.bytes.data(), presented.bytes.data(), digest.bytes.size()) == 0) found = &admission;
  }
  if (found == nullptr) throw Error(ErrorCode::denied, "the token is not one that this server knows");
  return *found;
}

}  // namespace aunar::detail
