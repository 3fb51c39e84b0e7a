// Each allocation of a change fails in turn.

#include <map>

#include "../../fuzz/apply_edit.hpp"
#include "memory/edits.hpp"
#include "memory/failing_allocation.hpp"
#include "store/support.hpp"
#include "support/soak.hpp"

namespace aunar::testing {
namespace {

enum class Action { change, merge, merge_early, merge_state, undo, redo, catch_up };

/// One thing that is done to a replica of `start`, which has just made an edit of the same kind itself.
struct Scenario {
  Scenario(Action what, const NamedEdit& which, unsigned seed)
      : action(what), edit(which), random(seed), start(furnished_state(seed)) {
    Document peer = replica_of(start, 1);
    first = peer.change([&](Transaction& tx) { edit.make(tx, random()); });
    second = peer.change([&](Transaction& tx) { edit.make(tx, random()); });
    whole = peer.save();
    own_pick = random();
    pick = random();
  }

  template <class Replica>
  void prepare(Replica& replica) const {
    replica.enable_undo();
    replica.change([&](Transaction& tx) { edit.make(tx, own_pick); });
    if (action == Action::redo) replica.undo();
    if (action == Action::merge_early) replica.merge(second);
  }

  template <class Replica>
  void act(Replica& replica) const {
    if (action == Action::change) replica.change([&](Transaction& tx) { edit.make(tx, pick); });
    if (action == Action::merge || action == Action::merge_early) replica.merge(first);
    if (action == Action::merge_state) replica.merge(Delta::decode(whole));
    if (action == Action::undo) replica.undo();
    if (action == Action::redo) replica.redo();
    if (action == Action::catch_up) std::ignore = replica.version();
  }

  Action action;
  const NamedEdit& edit;
  std::minstd_rand random;
  Delta start, first, second;
  Bytes whole;
  unsigned own_pick = 0, pick = 0;
};

/// All that a replica shows, and that its two listeners have heard.
template <class Replica>
class Witness {
 public:
  explicit Witness(Replica& replica) : replica_(replica) {
    for (std::size_t i = 0; i < subscriptions_.size(); ++i) {
      mirrors_[i] = replica.to_json("", OnConflict::mark);
      subscriptions_[i] = replica.subscribe(
          "",
          [this, i](const Event& event) {
            with_sound_memory([&] {
              for (const Edit& edit : event.edits) fuzz::apply_edit(mirrors_[i], edit);
              for (const Edit& edit : event.edits) heard_ += to_patch(edit).dump();
              heard_ +=
                  " opened " + std::to_string(event.opened.size()) + ", closed " + std::to_string(event.closed.size());
            });
          },
          Unit::utf8);
    }
  }
  /// Checks, too, that the events have led each listener to that.
  [[nodiscard]] std::string shown() const {
    const std::string json = replica_.to_json("", OnConflict::mark, Syntax::typed).dump();
    for (const Json& mirror : mirrors_) EXPECT_TRUE(mirror == replica_.to_json("", OnConflict::mark));
    return json + " conflicts " + std::to_string(replica_.conflicts().size());
  }
  [[nodiscard]] std::string account() const { return shown() + " heard " + heard_; }

 private:
  Replica& replica_;
  std::string heard_;
  std::array<Json, 2> mirrors_;
  std::array<Subscription, 2> subscriptions_;
};

class Memory : public InQuickFolder {
 protected:
  /// Calls `trial(scenario, successes)` for each allocation of each scenario or, with a stride, for a share of them.
  void sweep(const std::vector<Action>& actions, unsigned seeds, std::size_t stride,
             FunctionRef<Outcome(const Scenario&, std::size_t)> trial) {
    std::map<Outcome, int> counts;
    unsigned seed = 0;
    for (unsigned round = 0; round < seeds; ++round) {
      for (const Action action : actions) {
        for (const NamedEdit& edit : edits()) {
          const Scenario scenario(action, edit, ++seed);
          Outcome outcome = trial(scenario, never);
          std::size_t successes = seed % stride;
          do {
            SCOPED_TRACE(edit.name + ", action " + std::to_string(static_cast<int>(action)) + ", seed " +
                         std::to_string(seed) + ", allocation " + std::to_string(successes));
            ASSERT_NO_THROW(outcome = trial(scenario, successes));
            if (HasFailure()) return;
            ++counts[outcome];
            successes += stride;
          } while (outcome != Outcome::not_reached);
        }
      }
    }
    std::cout << seed << " scenarios: " << counts[Outcome::thrown] << " failures were thrown, "
              << counts[Outcome::absorbed] << " absorbed, and " << counts[Outcome::spared] << " spared\n";
    EXPECT_GT(counts[Outcome::thrown], counts[Outcome::absorbed] + counts[Outcome::spared]);
  }

  /// A trial with no failure comes first, and sets what the others must end as.
  void expect_usual_end(std::size_t successes, const std::string& end) {
    if (successes == never) usual_end_ = end;
    EXPECT_EQ(end, usual_end_);
  }

  Outcome in_document(const Scenario& scenario, std::size_t successes) {
    Document document = replica_of(scenario.start, 4);
    const Witness witness(document);
    scenario.prepare(document);
    const auto everything = [&] {
      return witness.account() + document.digest().hex() + (document.can_undo() ? " undo" : "") +
             (document.can_redo() ? " redo" : "");
    };
    const std::string before = everything();
    const Outcome outcome = with_failing_allocation(successes, [&] { scenario.act(document); });
    if (outcome == Outcome::thrown) {
      EXPECT_EQ(everything(), before);
      scenario.act(document);
    }
    document.merge(scenario.second);
    while (document.can_undo()) document.undo();
    expect_usual_end(successes, everything());
    return outcome;
  }

  Outcome in_store(const Scenario& scenario, std::size_t successes, const StoreOptions& options) {
    std::filesystem::remove(folder / "a");
    Store store = Store::create(folder / "a", scenario.start, "main", options);
    StoredDocument document = store.document();
    const Witness witness(document);
    scenario.prepare(document);
    store.flush();
    const StoredDocument on_disk = open("a").document();
    const std::string before = witness.account() + document.digest().hex();
    if (scenario.action == Action::catch_up) open("a").document().merge(scenario.first);

    const Outcome outcome = with_failing_allocation(successes, [&] { scenario.act(document); });
    if (outcome == Outcome::thrown && scenario.action != Action::catch_up) {
      store.flush();
      EXPECT_EQ(witness.account() + on_disk.digest().hex(), before);
      EXPECT_EQ(document.digest(), on_disk.digest());
      // A commit that fails clears the undo history.
      if (scenario.action == Action::undo && !document.can_undo()) return outcome;
      scenario.act(document);
    }
    increment(document, "/next");
    store.flush();
    EXPECT_EQ(document.digest(), on_disk.digest());
    // A listener that missed an event has had one that sets all it sees.
    expect_usual_end(successes, witness.shown());
    return outcome;
  }

 private:
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
  std::string usual_end_;
};

TEST_F(Memory, WhicheverAllocationFailsADocumentIsAsItWas) {
  sweep({Action::change, Action::merge, Action::merge_early, Action::merge_state, Action::undo, Action::redo},
        soaking() ? 3 : 1, soaking() ? 1 : 23, [&](const Scenario& s, std::size_t n) { return in_document(s, n); });
}

TEST_F(Memory, WhicheverAllocationFailsAStoreIsAsItWasAndNoEventIsLost) {
  sweep({Action::change, Action::merge, Action::undo, Action::catch_up}, 1, soaking() ? 1 : 97,
        [&](const Scenario& s, std::size_t n) { return in_store(s, n, {}); });
}

TEST_F(Memory, WhicheverAllocationFailsAStoreWithAnExecutorIsAsItWas) {
  for (const Commit commit : {Commit::on_return, Commit::background}) {
    const StoreOptions options{.commit = commit, .executor = [](const std::function<void()>& task) { task(); }};
    sweep({Action::change}, 1, soaking() ? 1 : 97,
          [&](const Scenario& s, std::size_t n) { return in_store(s, n, options); });
  }
}

}  // namespace
}  // namespace aunar::testing
