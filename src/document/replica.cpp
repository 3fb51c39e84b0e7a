#include "document/replica.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>

#include "document/access.hpp"

namespace aunar::detail {
namespace {

unsigned forks_behind() noexcept {
  static unsigned forks = 0;
  [[maybe_unused]] static const int registered = ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

Environment completed(Environment environment) {
  if (!environment.new_writer) environment.new_writer = random_writer;
  if (!environment.now) {
    environment.now = [] {
      const auto now = std::chrono::system_clock::now().time_since_epoch();
      return static_cast<std::uint64_t>(std::max<std::int64_t>(now / std::chrono::milliseconds(1), 0));
    };
  }
  return environment;
}

/// A change from its start until its events are out. It is rolled back unless it is committed.
class OpenChange {
 public:
  explicit OpenChange(Replica& replica) : replica_(&replica) {
    std::ignore = replica.committed();
    replica.changing = true;
  }
  OpenChange(const OpenChange&) = delete;
  OpenChange& operator=(const OpenChange&) = delete;
  ~OpenChange() {
    if (replica_ == nullptr) return;
    replica_->state.abandon();
    replica_->changing = false;
  }

  /// What has changed, given the dots that are new.
  [[nodiscard]] Delta delta(const Ranges& added) const {
    const State& state = replica_->state;
    if (state.context().empty()) return Access::make_first_delta(state, added);
    return Access::make_delta([&](Facts& facts) { extract_change(state, added, facts); });
  }

  /// All that can fail comes before `before`.
  void commit(const Ranges& added, const Delta& delta, Origin origin, BeforeCommit before) {
    if (replica_->listeners) deliveries_ = replica_->listeners->prepare(replica_->state, origin);
    const auto show = [&] { before(delta); };
    replica_->state.commit(added, before ? FunctionRef<void()>(show) : FunctionRef<void()>());
    if (!deliveries_.empty()) listeners_ = replica_->listeners.get();
    std::exchange(replica_, nullptr)->changing = false;
  }

  /// The replica may be gone when this returns.
  void announce() noexcept {
    if (listeners_ != nullptr) listeners_->deliver(std::move(deliveries_));
  }

 private:
  Replica* replica_;
  Listeners* listeners_ = nullptr;
  Listeners::Deliveries deliveries_;
};

}  // namespace

Replica::Replica(Environment given)
    : environment(completed(std::move(given))), writer(environment.new_writer()), forks_at_writer(forks_behind()) {}

void Replica::write_as(Writer next) noexcept {
  writer = next;
  forks_at_writer = forks_behind();
}

Writer Replica::own_writer() {
  if (forks_at_writer != forks_behind()) write_as(environment.new_writer());
  return writer;
}

const State& Replica::committed() const {
  if (changing)
    throw Error(ErrorCode::misuse, "this call cannot be made on a document from inside its own transaction");
  return state;
}

Listeners& Replica::make_listeners() {
  if (!listeners) listeners = std::make_shared<Listeners>();
  return *listeners;
}

Delta Replica::change(FunctionRef<void(Transaction&)> edit, UndoStep step, BeforeCommit before) {
  OpenChange change(*this);
  Editor editor(state, own_writer(), environment.now);
  Access::run(edit, editor);
  if (state.journal().entries.empty()) return {};
  const Ranges added = editor.finish();
  Delta delta = change.delta(added);
  const bool undoable = history && step != UndoStep::none;
  UndoHistory::Prepared prepared = undoable ? history->prepare(state) : UndoHistory::Prepared();
  change.commit(added, delta, Origin::local, before);
  if (undoable) history->push(std::move(prepared), step == UndoStep::extend);
  change.announce();
  return delta;
}

bool Replica::merge(const Facts& facts, BeforeCommit before) {
  OpenChange change(*this);
  const Ranges added = state.join(facts);
  if (added.empty() && state.journal().entries.empty()) return false;
  const bool usurped = std::ranges::any_of(added, [&](const DotRange& dots) { return dots.first.writer == writer; });
  const Writer next_writer = usurped ? environment.new_writer() : writer;
  change.commit(added, before ? change.delta(added) : Delta(), Origin::remote, before);
  writer = next_writer;
  change.announce();
  return true;
}

Delta Replica::revert(UndoHistory::Stack stack, BeforeCommit before) {
  while (history && !history->empty(stack)) {
    OpenChange change(*this);
    Editor editor(state, own_writer(), environment.now);
    try {
      history->revert_top(stack, editor);
      if (state.journal().entries.empty()) {
        history->reverted(stack, {});
        continue;
      }
      const Ranges added = editor.finish();
      Delta delta = change.delta(added);
      UndoHistory::Prepared opposite = history->prepare(state);
      change.commit(added, delta, Origin::local, before);
      history->reverted(stack, std::move(opposite));
      change.announce();
      return delta;
    } catch (...) {
      history->not_reverted();
      throw;
    }
  }
  return {};
}

}  // namespace aunar::detail
