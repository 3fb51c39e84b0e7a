#include <aunar/document/timeline.hpp>

#include "document/facts/value.hpp"
#include "document/history/times.hpp"

namespace aunar::detail {

void HistoryPolicies::set(std::string_view prefix, std::string_view keep, Time now) {
  check_utf8(prefix, "a prefix");
  if (keep != "off" && keep != "forever" && parse_age(keep).value_or(Time::duration()).count() == 0) {
    check_utf8(keep, "a policy");
    throw Error(ErrorCode::invalid_input, "'" + std::string(keep) +
                                              "' is no policy for history: give off, forever, or an age such as 90d, "
                                              "in s, m, h, d, w or y");
  }
  const Time since = kept_since(prefix, now).value_or(now);
  by_prefix_.erase(std::string(prefix));
  // An exception is kept for the wider policy that may come.
  if (keep != "off" || !prefix.empty()) by_prefix_[std::string(prefix)] = {std::string(keep), since};
}

std::map<std::string, std::string> HistoryPolicies::list() const {
  std::map<std::string, std::string> all;
  for (const auto& [prefix, policy] : by_prefix_) all[prefix] = policy.keep;
  return all;
}

std::optional<Time> HistoryPolicies::kept_since(std::string_view name, Time now) const {
  const Policy* longest = nullptr;
  for (const auto& [prefix, policy] : by_prefix_) {
    if (name.starts_with(prefix)) longest = &policy;
  }
  if (longest == nullptr || longest->keep == "off") return std::nullopt;
  const auto age = parse_age(longest->keep);
  return age ? std::max(longest->since, now - *age) : longest->since;
}

Bytes HistoryPolicies::encode() const {
  ByteWriter out;
  for (const auto& [prefix, policy] : by_prefix_) {
    out.string(prefix);
    out.string(policy.keep);
    out.signed_varint(policy.since.time_since_epoch().count());
  }
  return std::move(out).take();
}

HistoryPolicies HistoryPolicies::decode(ByteView bytes) {
  HistoryPolicies policies;
  for (ByteReader in(bytes); !in.done();) {
    Policy& policy = policies.by_prefix_[std::string(in.string())];
    policy.keep = in.string();
    policy.since = Time(Time::duration(in.signed_varint()));
  }
  return policies;
}

}  // namespace aunar::detail
