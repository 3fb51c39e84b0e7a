#pragma once

#include <algorithm>
#include <regex>
#include <set>

#include "merging/two_sides.hpp"

// A model of a JSON file, with a printer of its own, so that a test can say which bytes an edit should change.

namespace aunar::testing {

struct Item {
  /// No other item has it, in any edit of the file.
  int id = 0;
  /// '{', '[', or 0 for a value, which is spelled as `text`.
  char bracket = 0;
  std::string text;
  std::string comment_above;
  std::string comment_beside;
  std::vector<Item> inside;

  [[nodiscard]] Item* find(int wanted) {
    if (id == wanted) return this;
    for (Item& item : inside) {
      if (Item* const found = item.find(wanted)) return found;
    }
    return nullptr;
  }

  void list_containers(std::vector<int>& ids) const {
    if (bracket != 0) ids.push_back(id);
    for (const Item& item : inside) item.list_containers(ids);
  }
};

struct Habits {
  /// With none, the file is one line.
  std::string indent;
  std::string newline = "\n";
  std::string colon = ": ";
  bool trailing_commas = false;
  bool mark = false;
  bool final_newline = true;

  static Habits draw(Dice& dice) {
    const std::string indent = std::array{"", "  ", "    ", "\t"}[dice.below(4)];
    return {indent,
            dice.one_in(3) ? "\r\n" : "\n",
            indent.empty() && dice.one_in(2) ? ":" : ": ",
            false,
            dice.one_in(4),
            !dice.one_in(4)};
  }

  [[nodiscard]] std::string print(const Item& root) const {
    return (mark ? "\xEF\xBB\xBF" : "") + print(root, "") + (final_newline ? newline : "");
  }

 private:
  [[nodiscard]] std::string print(const Item& item, const std::string& margin) const {
    if (item.bracket == 0) return item.text;
    std::string text(1, item.bracket);
    const std::string line = newline + margin + indent;
    for (const Item& inner : item.inside) {
      if (!inner.comment_above.empty()) text += line + "// " + inner.comment_above;
      if (!indent.empty()) text += line;
      if (indent.empty() && &inner != item.inside.data() && colon == ": ") text += " ";
      // Keys are in no order, and in any script.
      if (item.bracket == '{') text += "\"ключ" + std::to_string(inner.id * 7919 % 10007) + "\"" + colon;
      text += print(inner, margin + indent);
      if (&inner != &item.inside.back() || trailing_commas) text += ",";
      if (!inner.comment_beside.empty()) text += " // " + inner.comment_beside;
    }
    if (!item.inside.empty() && !indent.empty()) text += newline + margin;
    return text + (item.bracket == '{' ? "}" : "]");
  }
};

/// Makes items and edits, each with words that nothing else has.
class Author {
 public:
  Author(Dice& dice, bool comments) : dice_(dice), comments_(comments) {}

  Item file() { return container('{', 3, 3); }

  /// One edit among the items of a container.
  void edit(Item& parent) {
    std::vector<Item>& items = parent.inside;
    const auto at = items.begin() + static_cast<std::ptrdiff_t>(dice_.below(items.size() + 1));
    const std::size_t verb = dice_.below(comments_ ? 6 : 4);
    if (at == items.end() || verb == 0) {
      items.insert(at, item(1));
    } else if (verb == 1) {
      items.erase(at);
    } else if (verb == 2 && at->bracket == 0) {
      at->text = scalar();
    } else if (verb == 3) {
      std::rotate(items.begin(), at, at + 1);
    } else if (verb > 3) {
      (verb == 4 ? at->comment_above : at->comment_beside) = word();
    }
  }

  void edit_anywhere(Item& root) {
    std::vector<int> ids;
    root.list_containers(ids);
    edit(*root.find(ids[dice_.below(ids.size())]));
  }

 private:
  std::string word() { return "w" + std::to_string(++count_) + "w"; }

  std::string scalar() {
    if (dice_.one_in(3)) return "9" + std::to_string(++count_) + "9.50";
    return "\"" + word() + (dice_.one_in(4) ? " // no comment, \\\"]" : "") + "\"";
  }

  Item container(char bracket, int depth, std::size_t least) {
    Item made{++count_, bracket};
    for (std::size_t left = least + dice_.below(4); left > 0; --left) made.inside.push_back(item(depth - 1));
    return made;
  }

  Item item(int depth) {
    Item made =
        depth > 0 && dice_.one_in(2) ? container(dice_.one_in(2) ? '{' : '[', depth, 0) : Item{++count_, 0, scalar()};
    if (comments_ && dice_.one_in(6)) made.comment_above = word();
    if (comments_ && dice_.one_in(6)) made.comment_beside = word();
    return made;
  }

  Dice& dice_;
  bool comments_;
  int count_ = 0;
};

/// Each word and number that an author made, as often as the text has it.
inline std::multiset<std::string> words_of(const std::string& text) {
  static const std::regex word(R"(w\d+w|9\d+9\.5)");
  return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

/// The value, with its keys in order, as another parser reads it. It is a discarded one for what is not JSON.
inline nlohmann::ordered_json read_loosely(const std::string& text) {
  static const std::regex trailing_comma(R"(,((\s|//[^\r\n"]*[\r\n])*[\]}]))");
  return nlohmann::ordered_json::parse(std::regex_replace(text, trailing_comma, "$1"), nullptr, false, true);
}

}  // namespace aunar::testing
