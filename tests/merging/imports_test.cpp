// Two sides edit generated JSON by known operations, and import the results. The merge has both sides' operations once,
// or lists a conflict. Edits that are far apart list nothing.

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "merging/two_sides.hpp"

namespace aunar::testing {
namespace {

/// The part of `size` things that a side keeps to. Sides that are apart leave two things between them.
std::pair<std::size_t, std::size_t> range_of(int side, bool apart, std::size_t size) {
  if (!apart) return {0, size};
  return side == 0 ? std::pair<std::size_t, std::size_t>(0, (size / 2) - 1) : std::pair((size / 2) + 1, size);
}

class Records {
 public:
  Records(Dice& dice, std::string key) : dice_(dice), key_(std::move(key)) {
    for (std::size_t i = 0, size = 8 + dice.below(5); i < size; ++i) base.push_back(record("r" + std::to_string(i)));
    for (const Json& made : base) expected[made["origin"].front()] = made;
  }

  Json edited(int side, bool apart) {
    const auto [begin, end] = range_of(side, apart, base.size());
    std::vector<Json> own(base.begin() + static_cast<std::ptrdiff_t>(begin),
                          base.begin() + static_cast<std::ptrdiff_t>(end));
    for (std::size_t left = 1 + dice_.below(2); left > 0; --left) edit(own, side, apart);
    Json all(base.begin(), base.begin() + static_cast<std::ptrdiff_t>(begin));
    for (const Json& kept : own) all.push_back(kept);
    all.insert(all.end(), base.begin() + static_cast<std::ptrdiff_t>(end), base.end());
    return all;
  }

  Json base = Json::array();
  /// By origin, which no side edits and which is no identity, being an array.
  std::map<std::string, Json> expected;
  /// One side changed a record that the other removed, or both changed one member.
  bool clash = false;

 private:
  Json record(const std::string& name) {
    return {{key_, name},
            {"origin", Json::array({name})},
            {"team", dice_.one_in(2) ? "web" : "ops"},
            {"active", true},
            {"n", 0}};
  }

  void edit(std::vector<Json>& own, int side, bool apart) {
    const auto at = [&](std::size_t bound) { return own.begin() + static_cast<std::ptrdiff_t>(dice_.below(bound)); };
    const std::size_t verb = dice_.below(6);
    if (verb == 0) {
      const std::string name = apart || dice_.one_in(2) ? "new" + std::to_string(++made_) : "shared";
      if (inserted_[side].insert(name).second)
        own.insert(at(own.size() + 1), expected.try_emplace(name, record(name)).first->second);
      return;
    }
    const auto chosen = at(own.size());
    const std::string origin = (*chosen)["origin"].front();
    if (!origin.starts_with('r') || !touched_[side].insert(origin).second) return;
    if (verb == 1) {
      clash |= changed_.contains(origin);
      expected.erase(origin);
      own.erase(chosen);
      return;
    }
    if (verb != 2) {
      const std::string member = std::array<std::string, 3>{key_, "n", "admin"}[dice_.below(3)];
      (*chosen)[member] = member == key_ ? Json("renamed" + std::to_string(++made_)) : Json(++made_);
      clash |= !expected.contains(origin) || !changed_[origin].insert(member).second;
      if (expected.contains(origin)) expected[origin][member] = (*chosen)[member];
    }
    if (verb <= 3) {
      Json moved = std::move(*chosen);
      own.erase(chosen);
      own.insert(at(own.size() + 1), std::move(moved));
    }
  }

  Dice& dice_;
  std::string key_;
  int made_ = 0;
  std::array<std::set<std::string>, 2> inserted_;
  std::array<std::set<std::string>, 2> touched_;
  std::map<std::string, std::set<std::string>> changed_;
};

TEST(Imports, OfRecords) {
  for_seeds(1500, [](Dice& dice) {
    Records records(dice, std::array{"id", "name", "host"}[dice.below(3)]);
    const bool apart = dice.one_in(3);
    const Json ours = records.edited(0, apart);
    const Json theirs = records.edited(1, apart);
    const Merged merged = merge_imports(dice, records.base, ours, theirs);
    SCOPED_TRACE(records.base.dump() + "\n" + ours.dump() + "\n" + theirs.dump() + "\n" + merged.json.dump());
    EXPECT_FALSE(apart && merged.listed);
    if (merged.listed) return;
    std::multiset<Json> wanted;
    for (const auto& [origin, record] : records.expected) wanted.insert(record);
    // A renamed record that was also removed is a new one, which the removal cannot have meant.
    if (records.clash)
      std::erase_if(wanted, [](const Json& record) { return record.dump().find("renamed") != std::string::npos; });
    std::multiset<Json> found(merged.json.begin(), merged.json.end());
    if (records.clash)
      std::erase_if(found, [](const Json& record) { return record.dump().find("renamed") != std::string::npos; });
    EXPECT_EQ(found, wanted);
  });
}

/// Each side sets some cells. `cells` are their pointers.
void expect_cells_merge(Dice& dice, const Json& base, const std::vector<Json::json_pointer>& cells,
                        FunctionRef<Json()> draw) {
  std::array sides{base, base};
  for (Json& side : sides) {
    for (std::size_t left = 1 + dice.below(4); left > 0; --left) side[cells[dice.below(cells.size())]] = draw();
    if (side != base && std::is_permutation(side.begin(), side.end(), base.begin())) return;  // That is a move.
  }
  Json expected = base;
  for (const auto& cell : cells) {
    std::set<Json> written{sides[0][cell], sides[1][cell]};
    if (written.size() > 1) written.erase(base[cell]);
    expected[cell] = written.size() == 1 ? *written.begin() : Json{{"$conflict", written}};
  }
  const Merged merged = merge_imports(dice, base, sides[0], sides[1]);
  EXPECT_EQ(merged.json, expected) << base << "\n" << sides[0] << "\n" << sides[1];
  EXPECT_EQ(merged.listed, expected.dump().find("$conflict") != std::string::npos);
}

TEST(Imports, OfTuples) {
  for_seeds(1000, [](Dice& dice) {
    Json base;
    std::vector<Json::json_pointer> cells;
    for (std::size_t i = 0, size = 1 + dice.below(16); i < size; ++i)
      base[cells.emplace_back(Json::json_pointer() / i)] = dice.below(3);
    expect_cells_merge(dice, base, cells, [&] { return dice.below(3); });
  });
}

TEST(Imports, OfMatricesAndPoints) {
  for_seeds(1000, [](Dice& dice) {
    Json base;
    std::vector<Json::json_pointer> cells;
    const std::size_t columns = std::array{2, 3, 20}[dice.below(3)];
    const std::size_t spread = dice.one_in(2) ? 1 : 1000;
    for (std::size_t i = 0, size = columns * (2 + dice.below(8)); i < size; ++i) {
      base[cells.emplace_back(Json::json_pointer() / (i / columns) / (i % columns))] = dice.below(spread);
    }
    expect_cells_merge(dice, base, cells, [&] { return 1000 + dice.below(3); });
  });
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

TEST(Imports, OfWords) {
  for_seeds(2000, [](Dice& dice) {
    constexpr std::array stems{"cat", "10", "naïve", "дом", "é"};
    const bool apart = dice.one_in(3);
    std::vector<std::string> base;
    for (std::size_t i = 0, size = 8 + dice.below(8); i < size; ++i)
      base.push_back(stems[dice.below(stems.size())] + std::to_string(i));
    const auto joined = [&](const std::vector<std::string>& words) {
      std::string text;
      for (std::size_t i = 0; i < words.size(); ++i)
        text += words[i].empty() ? "" : words[i] + (i % 5 == 4 ? "\n" : " ");
      return text;
    };
    std::array sides{base, base};
    std::multiset<std::string> expected(base.begin(), base.end());
    std::set<std::string> added;
    for (int side = 0; side < 2; ++side) {
      const auto [begin, end] = range_of(side, apart, base.size());
      for (std::size_t left = 1 + dice.below(2); left > 0; --left) {
        const std::size_t at = begin + dice.below(end - begin);
        if (sides[side][at] != base[at]) continue;
        // Both sides may come to the same word, and it has much in common with the old one.
        const std::string word = base[at] + "000" + std::to_string(dice.below(2));
        const std::size_t verb = dice.below(3);
        sides[side][at] = std::array<std::string, 3>{"", word, word + " " + base[at]}[verb];
        if (verb < 2) expected.erase(base[at]);
        if (verb > 0) added.insert(word);
      }
    }
    expected.insert(added.begin(), added.end());
    const Merged merged = merge_imports(dice, {{"$text", joined(base)}}, joined(sides[0]), joined(sides[1]));
    SCOPED_TRACE(Json::array({joined(base), joined(sides[0]), joined(sides[1]), merged.json}).dump(1));
    EXPECT_FALSE(apart && merged.listed);
    const std::vector<std::string> found = words_of(merged.json);
    if (merged.listed) return;
    EXPECT_EQ(std::multiset(found.begin(), found.end()), expected);
  });
}

}  // namespace
}  // namespace aunar::testing
