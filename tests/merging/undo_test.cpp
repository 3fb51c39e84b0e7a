// Three replicas edit a card, undo, redo and merge at random. Each letter is typed once, and each increment is a power
// of four of its own, so a view tells exactly what stands in it, and how often.

#include <algorithm>
#include <set>

#include "merging/two_sides.hpp"

namespace aunar::testing {
namespace {

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
constexpr int most_increments = 30;

enum class Verb { type, erase, increment, reset, remove_card, undo, redo, merge };

class Table {
 public:
  /// With `additions`, typing and increments are undone like the rest.
  Table(Dice& dice, UndoStep additions) : dice_(dice), additions_(additions) {
    const Delta start =
        Delta::from_template(parse_json(R"({"card":{"t":{"$text":"abcdef"},"n":{"$counter":1}}})"), Syntax::typed);
    for (int i = 0; i < 3; ++i) {
      replicas.push_back(dice.replica());
      replicas.back().merge(start);
      replicas.back().enable_undo();
    }
  }

  void play(const std::vector<Verb>& verbs, bool in_turn) {
    raced_ = !in_turn && std::ranges::count(verbs, Verb::remove_card) > 0;
    for (int turn = 0; turn < 25 && !::testing::Test::HasFailure(); ++turn) {
      const std::size_t who = dice_.below(replicas.size());
      const Verb verb = verbs[dice_.below(verbs.size())];
      act(replicas[who], verb);
      if (in_turn) sync();
      story +=
          std::to_string(who) + ":" + std::to_string(static_cast<int>(verb)) + " " + view(replicas[who]).dump() + "\n";
      for (const Document& replica : replicas) expect_nothing_twice(replica);
    }
    sync();
  }

  void sync() {
    for (int round = 0; round < 2; ++round) {
      for (std::size_t i = 0; i < replicas.size(); ++i) {
        replicas[i].merge(replicas[(i + 1) % replicas.size()].difference(replicas[i].version()));
      }
    }
    for (const Document& replica : replicas) EXPECT_EQ(replica.digest(), replicas[0].digest()) << story;
  }

  void undo_everything(bool in_turn) {
    for (Document& replica : replicas) {
      while (replica.can_undo()) replica.undo();
      if (in_turn) sync();
    }
    sync();
  }

  static Json view(const Document& replica) { return replica.to_json("", OnConflict::mark); }

  void expect_nothing_twice(const Document& original) const {
    Document replica = original;
    // Settling an overlap must leave each letter once, and only a race of two undos may open one.
    for (const Conflict& conflict : original.conflicts()) {
      if (conflict.kind != ConflictKind::overlap || original.get(conflict.path).size() > 1) continue;
      EXPECT_TRUE(raced_ || conflict.path == "/card/n") << story;
      replica.change([&](Transaction& tx) { tx.keep(conflict.path, 0); });
    }
    const Json card = replica.to_json("", OnConflict::pick).value("card", Json::object());
    const std::string text = card.value("t", "");
    EXPECT_EQ(std::set(text.begin(), text.end()).size(), text.size()) << text << "\n" << story;
    EXPECT_EQ(card.value("n", std::int64_t{0}) & ~all_increments, 0) << card << "\n" << story;
  }

  std::vector<Document> replicas;
  std::size_t typed = 6;
  std::int64_t all_increments = 1;
  std::string story;

 private:
  void act(Document& replica, Verb verb) {
    const Json before = view(replica);
    const bool has_card = before.contains("card");
    const std::size_t length = replica.size("/card/t");
    const auto change = [&](FunctionRef<void(Transaction&)> edit, UndoStep step = UndoStep::separate) {
      if (has_card) replica.change(edit, step);
    };
    if (verb == Verb::type) {
      change(
          [&](Transaction& tx) {
            tx.splice("/card/t", dice_.below(length + 1), 0, letters.substr(std::exchange(typed, typed + 2), 2));
          },
          additions_);
    } else if (verb == Verb::erase && length > 0) {
      const std::size_t at = dice_.below(length);
      change([&](Transaction& tx) { tx.splice("/card/t", at, std::min(1 + dice_.below(4), length - at), ""); });
    } else if (verb == Verb::increment && has_card && increments_ < most_increments) {
      const std::int64_t amount = std::int64_t{1} << (2 * increments_++);
      change([&](Transaction& tx) { tx.increment("/card/n", amount); }, additions_);
      all_increments |= amount;
    } else if (verb == Verb::reset) {
      change([](Transaction& tx) { tx.reset("/card/n"); });
    } else if (verb == Verb::remove_card) {
      change([](Transaction& tx) { tx.remove("/card"); });
    } else if (verb == Verb::undo && !replica.undo().empty()) {
      const Json undone = view(replica);
      replica.redo();
      EXPECT_EQ(view(replica), before) << "undo gave " << undone << ", and then redo\n" << story;
      replica.undo();
    } else if (verb == Verb::redo) {
      replica.redo();
    } else if (verb == Verb::merge) {
      replica.merge(replicas[dice_.below(replicas.size())].difference(replica.version()));
    }
  }

  Dice& dice_;
  UndoStep additions_;
  int increments_ = 1;
  bool raced_ = false;
};

using enum Verb;

std::string sorted(std::string text) {
  std::ranges::sort(text);
  return text;
}

/// Once every removal is undone, all that was ever added stands.
void expect_all_back(const std::vector<Verb>& verbs, bool in_turn, Dice& dice) {
  Table table(dice, UndoStep::none);
  table.play(verbs, in_turn);
  table.undo_everything(in_turn);
  const Json card = Table::view(table.replicas[0])["card"];
  EXPECT_EQ(sorted(card["t"]), sorted(std::string(letters.substr(0, table.typed)))) << table.story;
  EXPECT_EQ(card["n"], table.all_increments) << table.story;
}

TEST(UndoAmongPeers, DeletionsThatAnyoneUndoesAtAnyTimeComeBackOnce) {
  for_seeds(300, [](Dice& dice) {
    expect_all_back({type, erase, erase, increment, undo, undo, redo, merge, merge}, false, dice);
  });
}

TEST(UndoAmongPeers, ACardThatAnyoneRemovesAndBringsBackAtAnyTimeHoldsEverythingOnce) {
  for_seeds(300, [](Dice& dice) {
    Table table(dice, UndoStep::none);
    table.play({type, erase, increment, remove_card, undo, undo, redo, merge, merge}, false);
  });
}

TEST(UndoAmongPeers, ResetsThatAnyoneUndoesAtAnyTimeCountNothingTwice) {
  for_seeds(300, [](Dice& dice) {
    Table table(dice, UndoStep::none);
    table.play({increment, increment, reset, undo, undo, redo, merge, merge}, false);
  });
}

TEST(UndoAmongPeers, TakingTurnsAtAnyEditShowsNothingTwice) {
  for_seeds(300, [](Dice& dice) {
    Table table(dice, UndoStep::separate);
    table.play({type, erase, increment, reset, remove_card, undo, undo, undo, redo}, true);
  });
}

TEST(UndoAmongPeers, RedoingAResetDoesNotSubtractWhatAPeerHasUndone) {
  Dice dice(0);
  Table table(dice, UndoStep::separate);
  const auto step = [&](std::size_t who, FunctionRef<void(Document&)> act) {
    act(table.replicas[who]);
    table.sync();
    return Table::view(table.replicas[2])["card"]["n"];
  };
  const auto undo_one = [](Document& replica) { replica.undo(); };
  const auto redo_one = [](Document& replica) { replica.redo(); };
  EXPECT_EQ(step(0, [](Document& own) { own.change([](Transaction& tx) { tx.increment("/card/n", 16); }); }), 17);
  EXPECT_EQ(step(1, [](Document& own) { own.change([](Transaction& tx) { tx.reset("/card/n"); }); }), 0);
  EXPECT_EQ(step(1, undo_one), 17);
  EXPECT_EQ(step(0, undo_one), 1);
  EXPECT_EQ(step(1, redo_one), 0);
  EXPECT_EQ(step(0, redo_one), 16);
}

TEST(UndoAmongPeers, UndoingEveryIncrementAndLetterLeavesTheStart) {
  for_seeds(200, [](Dice& dice) {
    Table table(dice, UndoStep::separate);
    table.play({type, increment, undo, redo, merge}, false);
    table.undo_everything(false);
    EXPECT_EQ(Table::view(table.replicas[0]).dump(), R"({"card":{"n":1,"t":"abcdef"}})") << table.story;
  });
}

}  // namespace
}  // namespace aunar::testing
