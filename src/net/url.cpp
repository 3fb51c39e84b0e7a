#include "net/url.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace aunar::detail {

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string_view item = list.substr(start, end - start);
    item.remove_prefix(std::min(item.find_first_not_of(" \t"), item.size()));
    items.push_back(item.substr(0, item.find_last_not_of(" \t") + 1));
    start = end + 1;
  }
  return items;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::optional<Url> Url::parse(std::string_view text) {
  const std::size_t slashes = text.find("://");
  if (slashes == std::string_view::npos || !std::ranges::all_of(text, is_visible)) return std::nullopt;
  Url url{lower_case(text.substr(0, slashes))};
  text = text.substr(slashes + 3);
  text = text.substr(0, text.find('#'));
  url.authority = lower_case(text.substr(0, text.find_first_of("/?")));
  url.target = text.substr(url.authority.size());
  if (!url.target.starts_with('/')) url.target.insert(0, 1, '/');

  const std::string& authority = url.authority;
  const bool bracketed = authority.starts_with('[');
  const std::size_t host_end = std::min(authority.find(bracketed ? ']' : ':'), authority.size());
  if (bracketed && host_end == authority.size()) return std::nullopt;
  url.host = bracketed ? authority.substr(1, host_end - 1) : authority.substr(0, host_end);
  if (url.host.empty() || authority.find('@') != std::string::npos) return std::nullopt;
  if (const std::string rest = authority.substr(bracketed ? host_end + 1 : host_end); !rest.empty()) {
    std::uint16_t port = 0;
    const char* const end = rest.data() + rest.size();
    const auto read = std::from_chars(rest.data() + 1, end, port);
    if (rest[0] != ':' || read.ec != std::errc() || read.ptr != end || port == 0) return std::nullopt;
    url.port = std::to_string(port);
  }
  return url;
}

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  return host == "localhost" || (inet_pton(AF_INET, host.c_str(), &four) == 1 && ntohl(four.s_addr) >> 24 == 127) ||
         (inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

}  // namespace aunar::detail
