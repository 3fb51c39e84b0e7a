#include "store/scan.hpp"

#include <set>
#include <thread>
#include <unordered_map>

#include "store/file/checksum.hpp"

namespace aunar::detail {
namespace {

// A slice ends after this many bytes or this long. A document counts for at least `least_item_bytes`.
constexpr std::uint64_t slice_bytes = 1 << 20;
constexpr std::chrono::milliseconds slice_time{2};
constexpr std::uint64_t least_item_bytes = 2 << 10;
constexpr std::uint32_t widest_slice = 1 << 30;
// A mutex is not fair, so a thread that waits for the session gets it only if the scan stays away. A process needs no
// such help: SQLite keeps new readers out while it waits to commit.
constexpr std::chrono::microseconds pause_between_slices{200};
constexpr std::size_t heads_at_once = 256;

void let_others_in(const Session& session) {
  if (!session.locked_by_this_thread()) std::this_thread::sleep_for(pause_between_slices);
}

class Scan {
 public:
  enum class Progress { more, done, spoiled };

  Scan(Engine& engine, const Selection& selection, Copier& copier, ScanSlice& slice)
      : engine_(engine), file_(engine.file()), selection_(selection), copier_(copier), slice_(slice) {}

  /// Does one slice, in a transaction.
  Progress step() {
    slice_.begin();
    if (!follow_log()) return Progress::spoiled;
    if (position_ < file_.row().log_end) return Progress::more;
    while (!doubted_.empty() || listing_ || !round_.empty() || !changed_.empty()) {
      if (slice_.full()) return Progress::more;
      if (!doubted_.empty()) {
        if (!confirm_next()) return Progress::spoiled;
      } else if (listing_) {
        everything() ? list_by_id() : list_by_name();
      } else {
        catch_up_next();
      }
    }
    if (everything() && names_ != file_.row().names) file_.sql().damaged("a document is missing from it");
    return copier_.copy_rest(slice_) ? Progress::done : Progress::more;
  }

 private:
  /// What the copier has of a document.
  struct Copied {
    std::uint64_t name_checksum = 0;
    std::uint64_t log_start = 0;
    std::uint64_t snapshot_at = 0;
    LogPoint point;
  };

  [[nodiscard]] bool everything() const { return selection_.documents.empty() && selection_.prefix.empty(); }

  /// Notes which documents have changed. Returns false if the file has gone back in time.
  bool follow_log() {
    const StoreRow& row = file_.row();
    const std::optional<StoreRow> before = std::exchange(last_row_, row);
    if (before && (row.log_end < before->log_end || row.log_start < before->log_start)) return false;
    const std::uint64_t came = before ? row.log_end - before->log_end : 0;
    const std::uint64_t start = position_;
    const auto note = [&](const LogRow& entry) {
      changed_.insert(entry.document);
      position_ = entry.position;
      slice_.spend(entry.delta.size());
      return !slice_.full();
    };
    if (!before || row.incarnation != before->incarnation || !each_row_after(file_, position_, note)) {
      look_at_all();
    }
    const bool outrun = slice_.has_spent(1) && 2 * came >= position_ - start;
    if (std::exchange(outrun_, outrun) && outrun) slice_.widen();
    return true;
  }

  /// At the start, and whenever the log cannot tell what has changed.
  void look_at_all() {
    if (!copied_.empty()) slice_.widen();
    position_ = file_.row().log_end;
    round_.clear();
    changed_.clear();
    doubted_.clear();
    for (const auto& [id, copied] : copied_) doubted_.push_back(id);
    listing_ = true;
    listed_id_ = 0;
    listed_name_.clear();
    last_id_ = file_.sql().number("SELECT max(id) FROM documents");
  }

  /// Whether a document is known to have grown from what was copied of it.
  bool confirm_next() {
    const std::uint64_t id = doubted_.back();
    doubted_.pop_back();
    slice_.spend(0);
    if (id > last_id_) return false;
    const Head head = engine_.catalogue().find(id);
    const Copied& copied = copied_.at(id);
    return checksum(as_bytes(head.name)) == copied.name_checksum &&
           (head.point == copied.point || engine_.archive().deltas_since(head, copied.point));
  }

  /// Ids have no gaps. The index of names would have to be checked first, which takes one long transaction.
  void list_by_id() {
    listing_ = listed_id_ < last_id_;
    if (listing_) update(engine_.catalogue().find(++listed_id_));
  }

  void list_by_name() {
    const std::vector<Head> heads = engine_.catalogue().list(selection_, listed_name_, heads_at_once);
    for (const Head& head : heads) {
      if (slice_.full()) return;
      if (head.name <= listed_name_) file_.sql().damaged("its index of names is out of order");
      update(head);
      listed_name_ = head.name;
    }
    listing_ = heads.size() == heads_at_once;
  }

  /// A round takes the documents that changed during the one before. Each should be much shorter than the last.
  void catch_up_next() {
    if (round_.empty()) {
      round_.swap(changed_);
      round_size_ = round_.size();
    }
    const Head head = engine_.catalogue().find(round_.extract(round_.begin()).value());
    selection_.contains(head.name) ? update(head) : slice_.spend(0);
    if (round_.empty() && 2 * changed_.size() > round_size_) slice_.widen();
  }

  void update(const Head& head) {
    const Copied now{checksum(as_bytes(head.name)), head.log_start, head.snapshot_at, head.point};
    const auto [entry, is_new] = copied_.try_emplace(head.id, now);
    const Copied was = std::exchange(entry->second, now);
    if (is_new) names_ += now.name_checksum;
    if (is_new || was.snapshot_at != now.snapshot_at || was.log_start != now.log_start) {
      slice_.spend(copier_.copy(head));
    } else {
      slice_.spend(was.point == now.point ? 0 : copier_.copy_after(head, was.point.last));
    }
  }

  Engine& engine_;
  StoreFile& file_;
  const Selection& selection_;
  Copier& copier_;
  ScanSlice& slice_;

  /// By id.
  std::unordered_map<std::uint64_t, Copied> copied_;
  std::uint64_t names_ = 0;
  std::optional<StoreRow> last_row_;
  /// How far the log has been read.
  std::uint64_t position_ = 0;
  /// That took an eighth of the last slice, mostly to keep up with the writers. Copying those rows takes several more.
  bool outrun_ = false;

  // The work that is left, in the order in which it is done. Documents after `last_id_` show in the log.
  std::vector<std::uint64_t> doubted_;
  bool listing_ = false;
  std::uint64_t listed_id_ = 0;
  std::uint64_t last_id_ = 0;
  std::string listed_name_;
  std::set<std::uint64_t> round_;
  std::size_t round_size_ = 0;
  std::set<std::uint64_t> changed_;
};

}  // namespace

void ScanSlice::begin() {
  spent_ = 0;
  began_ = std::chrono::steady_clock::now();
}

void ScanSlice::spend(std::uint64_t bytes) noexcept { spent_ += std::max(bytes, least_item_bytes); }

bool ScanSlice::has_spent(std::uint64_t eighths) const {
  return 8 * spent_ >= eighths * width_ * slice_bytes ||
         (spent_ > 0 &&
          8 * (std::chrono::steady_clock::now() - began_) >= static_cast<std::int64_t>(eighths * width_) * slice_time);
}

void ScanSlice::widen() noexcept { width_ = std::min(2 * width_, widest_slice); }

void in_slices(Session& session, FunctionRef<bool(ScanSlice&)> step) {
  for (ScanSlice slice;; let_others_in(session)) {
    bool done = false;
    session.transact(Intent::read, [&] { done = step(slice); });
    if (done) return;
  }
}

void scan(Engine& engine, const Selection& selection, FunctionRef<Copier*()> start) {
  Session& session = engine.session();
  for (ScanSlice slice;; slice.widen()) {
    Copier& copier = *start();
    Scan attempt(engine, selection, copier, slice);
    while (true) {
      Scan::Progress progress{};
      session.transact(Intent::read, [&] { progress = attempt.step(); });
      if (progress == Scan::Progress::spoiled) break;
      copier.put_away();
      if (progress == Scan::Progress::done) return;
      let_others_in(session);
    }
  }
}

}  // namespace aunar::detail
