#include <aunar/files/merge_file.hpp>

#include "files/kept_file.hpp"

namespace aunar::testing {
namespace {

/// Takes one side of each conflict.
std::string settled(const std::string& text, FunctionRef<bool()> takes_ours) {
  std::string result;
  bool keeping = true;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("<<<<<<<") || line.starts_with("\xEF\xBB\xBF<<<<<<<")) {
      keeping = takes_ours();
    } else if (line.starts_with("=======")) {
      keeping = !keeping;
    } else if (line.starts_with(">>>>>>>")) {
      keeping = true;
    } else if (keeping) {
      result += line + "\n";
    }
  }
  return result;
}

struct Story {
  explicit Story(Dice& dice)
      : habits(Habits::draw(dice)), author(dice, !habits.indent.empty() && dice.one_in(2)), base(author.file()) {
    habits.trailing_commas = !habits.indent.empty() && dice.one_in(4);
  }

  Habits habits;
  Author author;
  Item base;
  Item ours = base;
  Item theirs = base;
};

std::string tell(const std::string& base, const std::string& ours, const std::string& theirs, const std::string& got) {
  return "base\n" + base + "\nours\n" + ours + "\ntheirs\n" + theirs + "\nresult\n" + got;
}

TEST(MergeFile, WithOneSideUnchangedOrBothAlikeGivesThatSideToTheByte) {
  for_seeds(100, [](Dice& dice) {
    Story story(dice);
    for (int i = 0; i < 4; ++i) story.author.edit_anywhere(story.ours);
    const std::string base = story.habits.print(story.base);
    const std::string edited = story.habits.print(story.ours);
    EXPECT_EQ(merge_file(base, base, base).text, base);
    EXPECT_EQ(merge_file(base, edited, base).text, edited);
    EXPECT_EQ(merge_file(base, base, edited).text, edited);
    EXPECT_EQ(merge_file(base, edited, edited).text, edited);
    EXPECT_EQ(merge_file("", edited, edited).text, edited);
  });
}

/// Each member of the root is edited by one side, or by both alike.
Item edit_apart(Story& story, Dice& dice) {
  Item both = story.base;
  for (std::size_t i = 0; i < both.inside.size(); ++i) {
    Item& member = both.inside[i];
    for (std::size_t left = dice.below(3); member.bracket != 0 && left > 0; --left) story.author.edit_anywhere(member);
    const std::size_t who = dice.below(3);
    if (who != 0) story.ours.inside[i] = member;
    if (who != 1) story.theirs.inside[i] = member;
  }
  for (int i = 0; i < 2; ++i) story.author.edit(both);
  Item& reordering = dice.one_in(2) ? story.ours : story.theirs;
  const Item before = std::exchange(reordering, both);
  for (Item& member : reordering.inside) {
    const auto old = std::ranges::find(before.inside, member.id, &Item::id);
    if (old != before.inside.end()) member.inside = old->inside;
  }
  // What one side removes, the other leaves alone.
  for (Item& member : (&reordering == &story.ours ? story.theirs : story.ours).inside) {
    if (both.find(member.id) == nullptr) member = *story.base.find(member.id);
  }
  return both;
}

TEST(MergeFile, EditsApartGiveTheFileThatOnePersonWouldHaveWritten) {
  for_seeds(400, [](Dice& dice) {
    Story story(dice);
    const Item both = edit_apart(story, dice);
    const std::string base = story.habits.print(story.base);
    const std::string ours = story.habits.print(story.ours);
    const std::string theirs = story.habits.print(story.theirs);
    const MergedFile merged = merge_file(base, ours, theirs);
    EXPECT_EQ(merged.text, story.habits.print(both)) << tell(base, ours, theirs, merged.text);
    EXPECT_EQ(merged.conflicts, 0U);
  });
}

TEST(MergeFile, WhereOneSideSetsTheFileOutAnewTheOthersEditsFollow) {
  for_seeds(300, [](Dice& dice) {
    Author author(dice, false);
    const Item start = author.file();
    Item edited = start;
    for (int i = 0; i < 3; ++i) author.edit_anywhere(edited);
    const Habits old_habits = Habits::draw(dice);
    Habits habits = Habits::draw(dice);
    habits.final_newline = true;
    const std::string base = old_habits.print(start);
    std::array sides{habits.print(start), old_habits.print(edited)};
    if (dice.one_in(2)) std::swap(sides[0], sides[1]);
    const std::string merged = merge_file(base, sides[0], sides[1]).text;
    if (edited.inside.empty()) return;
    EXPECT_EQ(merged, habits.print(edited)) << tell(base, sides[0], sides[1], merged);
  });
}

TEST(MergeFile, AnyEditsLoseNothingAndEitherSideOfEveryConflictIsJson) {
  std::size_t conflicts = 0;
  for_seeds(500, [&](Dice& dice) {
    Story story(dice);
    for (std::size_t left = 1 + dice.below(8); left > 0; --left) {
      story.author.edit_anywhere(story.ours);
      story.author.edit_anywhere(story.theirs);
    }
    const std::string base = story.habits.print(story.base);
    const std::string ours = story.habits.print(story.ours);
    const std::string theirs = story.habits.print(story.theirs);
    const MergedFile merged = merge_file(base, ours, theirs);
    const std::string told = tell(base, ours, theirs, merged.text);
    conflicts += merged.conflicts;
    EXPECT_EQ(merged.conflicts > 0, merged.text.find("<<<<<<<") != std::string::npos) << told;
    for (int round = 0; round < (merged.conflicts > 0 ? 5 : 1); ++round) {
      const std::string one = settled(merged.text, [&] { return round < 2 ? round == 0 : dice.one_in(2); });
      EXPECT_FALSE(read_loosely(one).is_discarded()) << told;
    }

    const auto old = words_of(base);
    const auto our_words = words_of(ours);
    const auto their_words = words_of(theirs);
    const auto result = words_of(merged.text);
    for (const auto* const side : {&our_words, &their_words}) {
      for (const std::string& word : *side) {
        const bool stands = !old.contains(word) || (our_words.contains(word) && their_words.contains(word));
        if (merged.conflicts == 0) {
          EXPECT_EQ(result.count(word), stands ? 1U : 0U) << word << "\n" << told;
        } else if (stands) {
          EXPECT_TRUE(result.contains(word)) << word << "\n" << told;
        }
      }
    }
  });
  EXPECT_GT(conflicts, 100U);
}

}  // namespace
}  // namespace aunar::testing
