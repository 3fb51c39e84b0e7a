#pragma once

#include <aunar/sync/mailbox.hpp>

#include "sync/mailbox/ledger.hpp"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace aunar::sim::detail {

using aunar::detail::WallTime;

/// The worst kind of mailbox: each device has its own copy of a folder, and every write and deletion travels to every
/// other copy on its own, in any order.
class SyncedFolder {
 public:
  struct File {
    std::shared_ptr<const Bytes> content;
    std::uint64_t stamp = 0;
  };
  using Files = std::map<std::string, File>;

  explicit SyncedFolder(std::size_t copies) : copies_(copies) {}

  /// One device's way in. It must not outlive this.
  [[nodiscard]] std::unique_ptr<Mailbox> open(std::size_t copy);
  [[nodiscard]] const Files& files(std::size_t copy) const { return copies_[copy].files; }
  /// All that was ever put and that no replica has deleted, as if nothing were late, damaged or lost.
  [[nodiscard]] const Files& intended() const noexcept { return intended_; }
  [[nodiscard]] std::size_t in_transit() const noexcept { return transfers_.size(); }
  [[nodiscard]] WallTime now() const noexcept { return now_; }

  // Each `choice` is taken modulo what exists.

  void deliver(std::size_t choice);
  /// The first half of a file on its way shows up, at its full size or not.
  void deliver_half(std::size_t choice, bool padded);
  /// Lets time pass, after delivering all that would by then have been on its way for `longest_delay`.
  void advance(std::chrono::seconds time, std::chrono::seconds longest_delay);

  /// Makes a conflicted copy of one of a device's files, and returns its name, which is empty if it has none.
  std::string duplicate(std::size_t copy, std::size_t choice);
  /// Flips a bit of one file, everywhere. If `silently`, its stamp stays the same.
  void damage(std::size_t choice, bool silently);
  /// Makes every copy hold just these.
  void reset_to(const Files& files);

 private:
  class Access;
  struct Copy {
    Files files;
    /// A file whose deletion has overtaken it never arrives.
    std::set<std::string> deleted;
  };
  struct Transfer {
    std::size_t to = 0;
    std::string name;
    /// Null for a deletion.
    std::shared_ptr<const Bytes> content;
    WallTime sent;
  };

  void send(std::size_t from, const std::string& name, const std::shared_ptr<const Bytes>& content);
  void write_over(std::size_t from, const std::string& name, const std::shared_ptr<const Bytes>& content);
  void arrive(const Transfer& transfer);

  std::vector<Copy> copies_;
  std::vector<Transfer> transfers_;
  Files intended_;
  std::set<std::string> written_over_;
  std::uint64_t stamps_ = 0;
  WallTime now_;
};

}  // namespace aunar::sim::detail
