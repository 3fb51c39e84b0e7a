#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>

#include "store/file/archive.hpp"
#include "store/live/live_document.hpp"
#include "store/live/session.hpp"

namespace aunar::detail {

/// How often a store that waits looks for other processes' commits.
inline constexpr std::chrono::milliseconds poll_interval{10};

/// One change to a document: its `change`, `merge`, `undo` or `redo`, called with the hook that it is given.
using Operation = FunctionRef<void(Document&, BeforeCommit)>;

/// Is told of each delta that a document takes in or, if the file went back in time, of the whole state.
/// It returns a call that cannot fail, which is made once that is committed.
using Follower = std::function<Call(const Delta&, bool replaces)>;

/// A document of the file, in memory. The session's lock guards it.
struct Slot {
  std::string name;
  /// Empty until it is first needed.
  std::optional<LiveDocument> live;
  std::vector<std::weak_ptr<const Follower>> followers;
  /// The state that memory holds.
  Mark mark;
  /// The present transaction has changed it.
  bool uncommitted = false;
  /// While memory holds changes that are not committed, or that failed to be: the state that listeners last heard of.
  std::optional<Mark> heard;
  /// A user's code has the document, which must stay as it is.
  int loans = 0;
  std::chrono::steady_clock::time_point used;
  /// It holds what one call needs, and goes when that returns.
  bool is_part = false;
};

/// Keeps documents in memory, each in step with the file. Any thread may use it, if it keeps a reference meanwhile.
class Engine {
 public:
  Engine(const std::filesystem::path& path, const StoreOptions& options, bool must_be_new);

  /// It stays in memory while the result lives.
  [[nodiscard]] std::shared_ptr<Slot> slot(std::string_view name);
  /// `slot` or, if that is not loaded, a part that will do for `path`. It can be changed in the same transaction only.
  [[nodiscard]] std::shared_ptr<Slot> part_for(std::shared_ptr<Slot> slot, std::string_view path);
  /// Lends the document as the file has it now.
  void visit(Slot& slot, FunctionRef<void(LiveDocument&)> use);
  /// Says whether it changed anything. For a merge, `origin` goes in the log, and `encoded` is the delta if the caller
  /// has it so, which can save encoding it again.
  bool change(const std::shared_ptr<Slot>& slot, Operation operation, std::uint64_t origin = 0, ByteView encoded = {});
  bool merge(std::string_view name, const Delta& delta, std::uint64_t origin = 0, ByteView encoded = {});
  /// Brings the documents that someone listens to up to date, and returns the file's revision.
  std::uint64_t refresh();
  std::size_t unload_idle(std::chrono::milliseconds idle);

  /// These three work within a transaction, and load the document only if they must.
  [[nodiscard]] Version version(const Head& head);
  void read(const Head& head, FunctionRef<void(const Document&)> use);
  /// What a replica at version `known` lacks of a document at `current`, which must be something.
  [[nodiscard]] Bytes difference(const Head& head, const Version& known, const Version& current);

  [[nodiscard]] Session& session() noexcept { return session_; }
  [[nodiscard]] StoreFile& file() noexcept { return session_.file(); }
  [[nodiscard]] Catalogue& catalogue() noexcept { return catalogue_; }
  [[nodiscard]] Archive& archive() noexcept { return archive_; }

 private:
  Document& follow(Slot& slot, const Head& head);
  void catch_up(Slot& slot, const Head& head);
  void replace(Slot& slot, Document document, bool announce);
  void lend(Slot& slot, FunctionRef<void()> work);
  void post(const Slot& slot, Call call);
  void tell_followers(Slot& slot, const Delta& delta, bool replaces);
  void begin_change(const std::shared_ptr<Slot>& slot);
  [[nodiscard]] const Document* loaded(const Head& head) const;
  void make_room();

  Session session_;
  Catalogue catalogue_;
  Archive archive_;
  std::size_t cached_documents_;
  std::map<std::string, std::shared_ptr<Slot>, std::less<>> slots_;
  /// The number of slots at which to look for ones to unload.
  std::size_t crowded_at_ = 0;
  std::optional<std::uint64_t> refreshed_at_;
};

}  // namespace aunar::detail
