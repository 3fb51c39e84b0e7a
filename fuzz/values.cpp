// The first byte picks a decoder: of a plain type, a version, a cursor, JSON, a patch or a path. The rest is for it.

#include <aunar/lattice/product.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include "exercise.hpp"
#include "laws.hpp"
#include "outline.hpp"
#include "samples.hpp"

namespace aunar::fuzz {
namespace {

using Tags = ORMap<std::int8_t, ORSet<std::string>>;
using Mixed = std::tuple<std::optional<double>, std::vector<bool>, std::map<std::uint16_t, Bytes>>;

/// The types whose decoders are those of their parts.
struct Assorted : Product<Assorted> {
  GCounter likes;
  GSet<Mixed> records;
  TwoPhaseSet<std::int64_t> barred;
  LWWRegister<std::string> title;
  static constexpr std::string_view type_name = "assorted";
  static auto fields() { return std::tuple(&Assorted::likes, &Assorted::records, &Assorted::barred, &Assorted::title); }
};

// Each `edit_once` reads its value too, and returns a delta.

Tags edit_once(Tags& tags, Writer writer) {
  const std::vector<std::int8_t> keys = tags.keys();
  return keys.size() > 2 ? tags.remove(writer, keys[1]) : tags[static_cast<std::int8_t>(writer)].add(writer, "red");
}
DisableWinsFlag edit_once(DisableWinsFlag& flag, Writer writer) {
  return flag.enabled() ? flag.disable(writer) : flag.enable(writer);
}
BoundedCounter edit_once(BoundedCounter& counter, Writer writer) {
  if (counter.rights(writer) <= 0) return counter.increment(writer, 3);
  return counter.value() % 2 == 0 ? counter.decrement(writer) : counter.transfer(writer, writer + 1, 1);
}
Assorted edit_once(Assorted& value, Writer writer) {
  Assorted delta, edited = value;
  delta.likes = edited.likes.increment(writer);
  delta.records = edited.records.add({1.5 * static_cast<double>(writer), {true}, {{1, Bytes(1)}, {2, {}}}});
  delta.barred = edited.barred.remove(static_cast<std::int64_t>(writer));
  delta.title = edited.title.set(writer, "title", 5);
  value = edited;
  return delta;
}

/// Three pieces, each a value with its envelope left out.
template <class T>
bool run_plain(std::string_view input) {
  std::array<T, 3> values{};
  const std::vector<Bytes> pieces = fill_in(input);
  for (std::size_t i = 0; i < std::min(pieces.size(), values.size()); ++i) {
    ByteWriter body;
    body.string(type_name<T>());
    body.raw(pieces[i]);
    const Bytes sealed = detail::seal(detail::Format::value, body.view());
    const auto value = decoded([&] { return decode<T>(sealed); });
    if (!value) return false;
    require(encode(*value) == sealed, "a value has one encoding");
    values[i] = *value;
  }
  check_laws(values[0], values[1], values[2]);
  T edited = values[0];
  try {
    const T delta = edit_once(edited, 1);
    require(joined(values[0], decode<T>(encode(delta))) == edited, "a delta has the effect of its edit");
  } catch (const Error& error) {
    require(error.code() == ErrorCode::limit && edited == values[0], "only a limit refuses an edit, and whole");
  }
  return true;
}

template <class T>
std::vector<std::string> plain_seeds() {
  const auto body = [](const T& value) {
    ByteWriter out;
    Codec<T>::write(out, value);
    return std::string(as_chars(out.view()));
  };
  std::vector<std::string> seeds;
  T value{};
  for (Writer turn = 0; turn < 8; ++turn) {
    const T before = value, delta = edit_once(value, 1 + (turn % 3));
    seeds.push_back(body(value) + next_piece() + body(delta) + next_piece() + body(before));
  }
  return seeds;
}

const Document& sample_document() {
  static const Document document = [] {
    Document sample = Document::load(sample_state().encode(), {}, fixed_environment(4));
    const Json tree = parse_json(R"({"$tree": [{"children": [{"a": 1}]}, {}, {}]})");
    sample.change([&](Transaction& tx) { tx.set("/tree", tree, Syntax::typed); });
    return sample;
  }();
  return document;
}

/// One envelope of a small format.
bool run_small(std::string_view input) {
  const Bytes bytes = fill_in(input)[0];
  const Document& document = sample_document();
  if (const auto version = decoded([&] { return Version::decode(bytes, input_limits); })) {
    check_laws(*version, document.version(), sample_history()[7].version());
    const Delta lacked = Delta::decode(document.difference(*version).encode());
    require(joined(*version, lacked.version()).covers(document.version()), "a difference has all that is lacked");
    return true;
  }
  const auto cursor = decoded([&] { return Cursor::decode(bytes); });
  if (!cursor) return decoded([&] { return decode<GCounter>(bytes, input_limits); }).has_value();
  require(Cursor::decode(cursor->encode()) == *cursor, "a cursor survives a round trip");
  try {
    const std::optional<Position> position = document.locate(*cursor);
    if (position && document.get(position->path).size() == 1) {
      require(position->index <= document.size(position->path), "a cursor stands within its container");
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
  }
  return true;
}

std::vector<std::string> small_seeds() {
  const Document& document = sample_document();
  std::vector<std::string> seeds{outline_of(document.version().encode()), outline_of(encode(GCounter().increment(1)))};
  for (const char* path : {"/list", "/text", "/tree", "/tree/0/children"}) {
    for (std::size_t index = 0; index <= document.size(path); ++index) {
      seeds.push_back(outline_of(document.cursor(path, index).encode()));
    }
  }
  return seeds;
}

/// Text as a user gives it, of which any refusal is in order if it changes nothing.
bool run_edit(FunctionRef<void(Transaction&)> edit) {
  static const Bytes saved = sample_document().save();
  Document document = Document::load(saved, {}, fixed_environment(3));
  Delta delta;
  try {
    delta = document.change(edit);
  } catch (const Error&) {
    require(document.save() == saved, "a refused edit changes nothing");
    return false;
  }
  require(joined(Delta::decode(saved), Delta::decode(delta.encode())) == document.state(), "a peer follows the edit");
  return true;
}

/// What an import leaves of the sample, or why it is refused.
std::string after_import(FunctionRef<void(Transaction&)> import) {
  Document document = Document::load(sample_document().save(), {}, fixed_environment(5));
  try {
    document.change(import);
  } catch (const Error& error) {
    return error.what();
  }
  require(document.to_json_text("", OnConflict::mark, Syntax::typed) ==
              document.to_json("", OnConflict::mark, Syntax::typed).dump(),
          "a document reads as the same text with a tree and without");
  return std::string(as_chars(document.save()));
}

bool run_json(std::string_view input) {
  require(after_import([&](Transaction& tx) { tx.import_json_text("", input, Syntax::typed); }) ==
              after_import([&](Transaction& tx) { tx.import_json("", parse_json(input), Syntax::typed); }),
          "a text is imported as its tree is");
  return run_edit([&](Transaction& tx) {
    tx.set("/new", parse_json(input), Syntax::typed);
    const Json typed = tx.to_json("/new", OnConflict::fail, Syntax::typed);
    tx.set("/again", parse_json(typed.dump()), Syntax::typed);
    require(tx.to_json("/again", OnConflict::fail, Syntax::typed) == typed, "typed JSON survives a round trip");
    tx.import_json("", typed, Syntax::typed);
  });
}

std::vector<std::string> json_seeds() {
  return {sample_document().to_json("", OnConflict::pick, Syntax::typed).dump(),
          "\xEF\xBB\xBF{\"$$k\": [1e3, -0.0, 18446744073709551615],\r\n \"\\ud83d\\ude00\": {\"$bytes\": \"/+8=\"}}",
          R"({"text": {"$text": "añb", "$marks": [{"from": 0, "to": 2, "name": "b", "value": 1, "expand": "none"}]}})",
          R"({"list": {"$tree": [{"a": 1, "children": [{"children": []}, {"$$": {"$tree": [{}]}}]}, {}]}})",
          R"({"list": [{"a": 2}, 1], "text": {"$text": "ab"}, "set": {"$set": [2]}, "count": {"$counter": -1}})"};
}

bool run_patch(std::string_view input) {
  return run_edit([&](Transaction& tx) { tx.patch(parse_json(input)); });
}

std::vector<std::string> patch_seeds() {
  return {
      R"([{"op":"add","path":"/list/-","value":{"a":[1]}},{"op":"move","from":"/list/0","path":"/list/1"}])",
      R"([{"op":"copy","from":"/list","path":"/a~1b"},{"op":"test","path":"/a~1b/0/a","value":-2.5}])",
      R"([{"op":"replace","path":"/set","value":1},{"op":"remove","path":"/both"}])",
      R"([{"op":"mark","path":"/text","from":0,"to":3,"name":"b","value":1,"expand":"both"}])",
      R"([{"op":"unmark","path":"/text","from":1,"to":2,"name":"b"}])",
      R"([{"op":"format","path":"/text","from":1,"to":3,"attributes":{"b":true,"i":[2]}}])",
      R"([{"op":"move","from":"/tree/0","path":"/tree/0/children/0"},{"op":"copy","from":"/tree/0","path":"/tree/-"}])",
      R"([{"op":"incr","path":"/count","value":2}])",
      Json::array({to_patch({.kind = EditKind::splice, .path = "/text", .value = "é", .at = 1, .deleted = 1})}).dump()};
}

bool run_path(std::string_view input) {
  return run_edit([&](Transaction& tx) {
    tx.set(input, 1);
    require(tx.to_json(input, OnConflict::fail) == 1, "a path reads what was set there");
  });
}

std::vector<std::string> path_seeds() {
  return {"/list/0/a", "/a~0~1/é", "/list/" + sample_document().element_id("/list/0")};
}

constexpr std::array value_decoders{
    Target{"map", run_plain<Tags>, plain_seeds<Tags>},
    Target{"flag", run_plain<DisableWinsFlag>, plain_seeds<DisableWinsFlag>},
    Target{"counter", run_plain<BoundedCounter>, plain_seeds<BoundedCounter>},
    Target{"assorted", run_plain<Assorted>, plain_seeds<Assorted>},
    Target{"small", run_small, small_seeds},
    Target{"json", run_json, json_seeds},
    Target{"patch", run_patch, patch_seeds},
    Target{"path", run_path, path_seeds},
};

bool run_values(std::string_view input) {
  if (input.empty()) return false;
  return value_decoders[static_cast<unsigned char>(input[0]) % value_decoders.size()].run(input.substr(1));
}

std::vector<std::string> values_seeds() {
  std::vector<std::string> seeds;
  for (std::size_t i = 0; i < value_decoders.size(); ++i) {
    for (const std::string& seed : value_decoders[i].seeds()) seeds.push_back(static_cast<char>(i) + seed);
  }
  return seeds;
}

}  // namespace

const Target values_target{"values", run_values, values_seeds};

}  // namespace aunar::fuzz
