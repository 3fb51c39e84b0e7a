#pragma once

#include <aunar/net/link.hpp>

#include <unistd.h>

#include <thread>

#include "common/shapes.hpp"

namespace aunar::bindings {

/// Marks the time that a thread spends in a user's listener or transaction. A link's thread may be waiting for it then,
/// or be that very thread.
struct InUserCode {
  static inline thread_local int depth = 0;

  InUserCode() noexcept { ++depth; }
  InUserCode(const InUserCode&) = delete;
  InUserCode& operator=(const InUserCode&) = delete;
  ~InUserCode() { --depth; }
};

/// A link that can be let go anywhere. Ending one waits for its thread, so in a user's code another thread does that.
inline std::shared_ptr<Link> shared_link(Link link) {
  return {new Link(std::move(link)), [process = ::getpid()](const Link* ending) {
            if (process != ::getpid()) return;  // A forked child has no such thread.
            if (InUserCode::depth == 0) return delete ending;
            std::thread([ending] { delete ending; }).detach();
          }};
}

template <>
inline constexpr auto names<LinkState> = words("offline", "syncing", "synced");

inline Json shape_of(const LinkStatus& status) {
  return {{"state", word_for(status.state)},
          {"error", shape_of(status.error)},
          {"sent_bytes", status.sent_bytes},
          {"received_bytes", status.received_bytes}};
}

}  // namespace aunar::bindings
