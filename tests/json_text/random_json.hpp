#pragma once

#include <aunar/document/json.hpp>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace aunar::testing {

/// Makes JSON values, changes them a little, and spells them in all the ways that a text may.
class RandomJson {
 public:
  explicit RandomJson(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  Json value(std::size_t depth) {
    const std::size_t choice = below(depth == 0 ? 4 : 12);
    if (choice < 4) return parse_json(one_of(scalars_));
    if (choice == 4) return parse_json(one_of(below(8) == 0 ? bad_kinds_ : kinds_));
    Json json = choice < 7 ? Json::array() : Json::object();
    for (std::size_t left = below(below(10) == 0 ? 14 : 5); left > 0; --left) {
      (json.is_array() ? json.emplace_back() : json[one_of(keys_)]) = value(depth - 1);
    }
    return json;
  }

  void change(Json& json) {
    if (!json.is_structured() || json.empty() || below(8) == 0) {
      json = value(2);
      return;
    }
    const auto entry = std::next(json.begin(), static_cast<std::ptrdiff_t>(below(json.size())));
    const std::size_t choice = below(5);
    if (choice == 0) {
      json.erase(entry);
    } else if (choice == 1) {
      (json.is_array() ? json.emplace_back() : json[one_of(keys_)]) = value(2);
    } else {
      change(*entry);
    }
  }

  /// Members come in any order, and some after a repeated key that does not count.
  std::string spell(const Json& json) {
    std::string text = one_of(blanks_);
    if (!json.is_structured()) {
      text += json.dump(-1, ' ', below(2) == 0);
      return text + one_of(blanks_);
    }
    std::vector<std::string> entries;
    for (const auto& [key, inner] : json.items()) {
      std::string entry;
      for (std::size_t left = json.is_array() ? 0 : below(12) == 0 ? 2 : 1; left > 0; --left) {
        entry += spell(key) + ":";
        if (left > 1) entry += spell(value(1)) + ",";
      }
      entries.push_back(entry + spell(inner));
      if (json.is_object() && below(3) == 0) std::swap(entries.back(), entries[below(entries.size())]);
    }
    text += json.is_array() ? '[' : '{';
    for (const std::string& entry : entries) text += (&entry == entries.data() ? "" : ",") + entry;
    return text + one_of(blanks_) + (json.is_array() ? ']' : '}');
  }

  void damage(std::string& text) {
    const std::size_t at = below(text.size());
    const std::size_t removed = below(2);
    text.replace(at, removed, one_of(damage_));
  }

 private:
  using Choices = std::vector<std::string>;
  const std::string& one_of(const Choices& choices) { return choices[below(choices.size())]; }

  std::mt19937 random_;
  Choices blanks_{"", "", "", " ", "\r\n\t"};
  Choices keys_{"a",
                "b",
                "c",
                "id",
                "",
                "0",
                "children",
                "$$own",
                "é😀",
                "a\"b\\",
                "a/b",
                std::string("a\0", 2),
                "a key too long to be inline",
                "a key too long to be inline too"};
  Choices scalars_{"null",
                   "true",
                   "false",
                   "0",
                   "1",
                   "1.0",
                   "-7",
                   "-0.0",
                   "2.5e-9",
                   "1e300",
                   "18446744073709551615",
                   "-9223372036854775808",
                   R"("")",
                   R"("ab")",
                   R"("/+8=")",
                   R"("\u0000\u007f\n\"\\é😀")",
                   R"("a string that is long enough to have a place of its own in the index ]}")"};
  Choices kinds_{R"({"$counter":3})",
                 R"({"$text":"añb"})",
                 R"({"$set":[1,[2]]})",
                 R"({"$latest":1})",
                 R"({"$whole":{"a":[1]}})",
                 R"({"$bytes":"/+8="})",
                 R"({"$tree":[{"a":{"b":1},"z":2,"children":[{"id":1}]},{}]})",
                 R"({"$text":"ab","$marks":[{"from":0,"to":1,"name":"b","value":1,"expand":"none"}]})"};
  Choices bad_kinds_{R"({"$counter":"x"})", R"({"$other":1})", R"({"$text":"a","b":1})", R"({"$conflict":[1,2]})"};
  Choices damage_{"",
                  ",",
                  "\"",
                  "\\",
                  "}",
                  "]",
                  "[",
                  ":",
                  "0",
                  "-",
                  "e999",
                  ".",
                  "\n",
                  "\xff",
                  "\xc3",
                  "\\ud800",
                  "\\u00e",
                  std::string(1, '\0'),
                  "99999999999999999999"};
};

}  // namespace aunar::testing
