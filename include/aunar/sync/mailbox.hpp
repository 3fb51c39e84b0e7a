#pragma once

#include <aunar/codec/bytes.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace aunar {

/// One line of a mailbox's listing.
struct Blob {
  std::string name;
  std::uint64_t size = 0;
  /// Anything that changes when the content does, such as a time or an etag. It may be empty.
  std::string stamp;

  bool operator==(const Blob&) const = default;
};

/// How a mailbox behaves. The defaults are safe for any.
struct MailboxTraits {
  /// Names it in messages, and in what a store remembers of it. It must hold no secret.
  std::string address;
  /// How long a new blob may take to reach everyone. What it replaces is deleted only after that.
  std::chrono::seconds grace = std::chrono::hours(24);
  /// How often a link lists it when nothing has been announced.
  std::chrono::milliseconds poll = std::chrono::seconds(2);
  /// Whether it looks empty when it is only out of reach, as a drive that is not mounted does.
  bool removable = false;
  /// If it is longer than `poll`, a link lists ever less often while nothing changes, until this long lies between.
  std::chrono::milliseconds idle_poll{0};
  /// Whether `put` also takes a name that is there, and then everyone gets the old content or the new. A deleted
  /// document then leaves a blob that it shares with others at once, and otherwise after the grace wait.
  bool put_replaces = false;
};

/// A place where replicas leave blobs for each other. Derive from it to sync through a service of your own.
///
/// It needs no locks and no ordering. Blobs may show up late, cut short or twice, and it may hold other things.
/// One thread makes all calls but `interrupt`. A call that fails throws `Error`, and the link tries again later.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  [[nodiscard]] virtual MailboxTraits traits() const = 0;
  /// Everything that is there, in any order.
  [[nodiscard]] virtual std::vector<Blob> list() = 0;
  /// A listed blob's content, or nothing if it has gone. Throws `Error` (damaged) if this one alone cannot be read.
  [[nodiscard]] virtual std::optional<Bytes> get(const Blob& blob) = 0;
  /// Stores a blob durably under a name that is new, unless `put_replaces`, and returns it as `list` will show it.
  /// Names are made of lower-case letters, digits, `-` and `.`.
  virtual Blob put(const std::string& name, ByteView content) = 0;
  /// Deletes a listed blob. It is no error if it has gone already.
  virtual void remove(const Blob& blob) = 0;

  // `connect` calls these two, and `sync_once` neither.

  /// Is called once, before the first `list`. A mailbox that learns of new blobs keeps `announce`, and calls it from
  /// any thread. It stays safe to call after the link has ended.
  virtual void watch(const std::function<void()>& /*announce*/) {}
  /// Is called from another thread when the link ends. A call that is waiting should throw soon, and later ones may.
  virtual void interrupt() noexcept {}
};

}  // namespace aunar
