#include "samples.hpp"

namespace aunar::fuzz {
namespace {

std::vector<Delta> make_history() {
  Document one(fixed_environment(1)), two(fixed_environment(2));
  std::vector<Delta> history;
  const auto edit = [&](Document& document, FunctionRef<void(Transaction&)> change) {
    history.push_back(document.change(change));
  };
  const auto set = [&](Document& document, const char* path, const char* json) {
    edit(document, [&](Transaction& tx) { tx.set(path, parse_json(json), Syntax::typed); });
  };
  const auto meet = [&] {
    one.merge(two.state());
    two.merge(one.state());
  };

  set(one, "/list", R"([1, {"a": -2.5}, "x", [true]])");
  set(one, "/text", R"({"$text": "añb"})");
  set(one, "/count", R"({"$counter": 3})");
  set(one, "/set", R"({"$set": [[1], 2]})");
  set(one, "/gone", R"([{"k": 1}])");
  meet();
  edit(two, [](Transaction& tx) { tx.move("/list/0", 2); });
  edit(one, [](Transaction& tx) { tx.move("/list/0", 3); });
  edit(two, [](Transaction& tx) { tx.splice("/text", 1, 1, "😀"); });
  edit(one, [](Transaction& tx) { tx.splice("/text", 0, 0, "¡"); });
  edit(two, [](Transaction& tx) { tx.reset("/count"); });
  edit(one, [](Transaction& tx) { tx.increment("/count", -7); });
  edit(two, [](Transaction& tx) { tx.remove("/gone"); });
  edit(one, [](Transaction& tx) { tx.insert("/gone/-", 2); });
  set(one, "/both", R"({"$text": "one"})");
  set(two, "/both", R"({"m": false})");
  set(two, "/back", R"({"$text": "r"})");
  meet();
  edit(two, [](Transaction& tx) { tx.remove("/list/1"); });
  edit(two, [](Transaction& tx) { tx.remove("/back"); });
  edit(one, [](Transaction& tx) { tx.splice("/back", 1, 0, "s"); });
  meet();
  edit(one, [](Transaction& tx) { tx.restore("/back"); });
  edit(two, [](Transaction& tx) { tx.set_extension("/text", {1031, Bytes(2)}); });
  edit(two, [](Transaction& tx) {
    tx.insert("/shared/list/-", nullptr);
    tx.splice("/shared/text", 0, 0, "t");
    tx.increment("/shared/count");
  });
  set(one, "/a key of more than thirty-one bytes",
      R"({"l": {"$latest": {"k": null}}, "b": {"$bytes": "AAE="}, "w": {"$whole": [-300, {"s": "é"}]}})");
  return history;
}

}  // namespace

std::function<std::uint64_t()> counting_from(std::uint64_t first) {
  return [next = std::make_shared<std::uint64_t>(first)] { return (*next)++; };
}

Environment fixed_environment(Writer first) {
  return {.now = [] { return 5; }, .new_writer = counting_from(first)};
}

const std::vector<Delta>& sample_history() {
  static const std::vector<Delta> history = make_history();
  return history;
}

Delta sample_state(std::size_t count) {
  Document document(fixed_environment(3));
  for (std::size_t i = 0; i < std::min(count, sample_history().size()); ++i) document.merge(sample_history()[i]);
  return document.state();
}

}  // namespace aunar::fuzz
