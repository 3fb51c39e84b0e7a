#include "exercise.hpp"

#include <algorithm>

#include "apply_edit.hpp"
#include "samples.hpp"
#include "target.hpp"

namespace aunar::fuzz {
namespace {

// Bounds the work for one input.
constexpr std::size_t most_edited = 12;

Json view_of(const Document& document) { return document.to_json("", OnConflict::mark); }

/// The containers that no conflict hides, each before those around it.
void find_containers(const Document& document, const Json::json_pointer& path,
                     std::vector<std::pair<std::string, Value>>& found) {
  if (found.size() >= most_edited) return;
  const std::vector<Value> values = document.get(path.to_string());
  require(!values.empty() || path.empty(), "what shows in a container can be read by its path");
  if (values.size() != 1 || values[0].kind < Kind::counter) return;
  if (values[0].kind == Kind::map || values[0].kind == Kind::list) {
    for (const auto& entry : values[0].json.items()) find_containers(document, path / entry.key(), found);
  }
  if (found.size() < most_edited) found.emplace_back(path.to_string(), values[0]);
}

/// Edits a container, and says whether it then reads as it should.
bool edit_container(Transaction& tx, const std::string& path, Kind kind) {
  Json expected = tx.to_json(path, OnConflict::mark);
  if (kind == Kind::counter) {
    tx.reset(path);
    tx.increment(path, 2);
    expected = 2;
  } else if (kind == Kind::set) {
    tx.add(path, "new");
    return std::ranges::count(tx.to_json(path, OnConflict::mark), "new") == 1;
  } else if (kind == Kind::text) {
    auto& text = expected.get_ref<std::string&>();
    std::size_t middle = text.size() / 2;
    while (middle > 0 && (text[middle] & 0xC0) == 0x80) --middle;
    tx.splice(path, text.size(), 0, "z", Unit::utf8);
    tx.splice(path, middle, 0, "é", Unit::utf8);
    tx.splice(path, 0, middle, "a", Unit::utf8);
    text = "aé" + text.substr(middle) + "z";
  } else if (kind == Kind::list) {
    const auto middle = static_cast<std::ptrdiff_t>(expected.size() / 2);
    tx.insert(path + "/" + std::to_string(middle), "new");
    expected.insert(expected.begin() + middle, "new");
    tx.insert(path + "/-", "last");
    tx.move(path + "/0", expected.size());
    tx.remove(path + "/0");
    expected.push_back("last");
    expected.push_back(Json(expected[0]));
    expected.erase(expected.begin(), expected.begin() + 2);
  } else {
    tx.set(path + "/new", 1);
    // A root with no marker reads as empty. A write gives it one, and so shows its remains.
    if (path.empty() && expected.empty()) return tx.to_json("/new", OnConflict::fail) == 1;
    expected["new"] = 1;
  }
  return tx.to_json(path, OnConflict::mark) == expected;
}

void check_cursors(const Document& document, const std::string& path) {
  const std::size_t size = document.size(path);
  for (const std::size_t index : {std::size_t{0}, size / 2, size}) {
    for (const Stick stick : {Stick::left, Stick::right}) {
      const Cursor cursor = Cursor::decode(document.cursor(path, index, stick).encode());
      require(document.locate(cursor) == Position{path, index}, "a cursor stands where it was put");
    }
  }
}

}  // namespace

void check_reloads(const Document& document) {
  const Document loaded = Document::load(document.save(), {}, fixed_environment(50));
  require(loaded.state() == document.state(), "a loaded replica has the state that was saved");
  require(loaded.get("", Syntax::typed) == document.get("", Syntax::typed), "equal states read alike");
  require(loaded.conflicts() == document.conflicts(), "equal states have equal conflicts");
}

void check_events(Document& document, FunctionRef<void()> change) {
  Json view = view_of(document);
  std::vector<Edit> edits;
  const auto note = [&](const Event& event) { edits.insert(edits.end(), event.edits.begin(), event.edits.end()); };
  const Subscription subscription = document.subscribe("", note, Unit::utf8);
  change();
  for (const Edit& edit : edits) apply_edit(view, edit);
  require(view == view_of(document), "events lead from the old view to the new");
}

void check_edits(Document& document, bool predictable) {
  Document peer = Document::load(document.save(), {}, fixed_environment(60));
  const auto send = [&](FunctionRef<Delta()> change) {
    Delta delta;
    try {
      delta = change();
    } catch (const Error& error) {
      // A container at the deepest level takes no more, and a writer's dots may have run out.
      if (error.code() != ErrorCode::limit) throw;
    }
    peer.merge(Delta::decode(delta.encode()));
  };
  const auto edit = [&](FunctionRef<void(Transaction&)> change) { send([&] { return document.change(change); }); };

  document.enable_undo();
  std::vector<std::pair<std::string, Value>> containers;
  find_containers(document, Json::json_pointer(), containers);
  for (const auto& [path, value] : containers) {
    if (value.kind == Kind::text || value.kind == Kind::list) check_cursors(document, path);
  }
  for (const auto& [path, value] : containers) {
    edit([&](Transaction& tx) {
      try {
        if (edit_container(tx, path, value.kind) || !predictable) return;
        throw std::logic_error("an edit of " + value.json.dump() + " reads as " +
                               tx.to_json(path, OnConflict::mark).dump());
      } catch (const Error&) {
        if (predictable) throw;
      }
    });
  }
  for (std::size_t turn = 0; turn < 3; ++turn) {
    const std::vector<Conflict> conflicts = document.conflicts();
    if (conflicts.empty()) break;
    const Conflict& first = conflicts.front();
    edit([&](Transaction& tx) {
      if (first.kind == ConflictKind::values) return tx.keep(first.path, turn % 2);
      return turn % 2 == 0 ? tx.restore(first.path) : tx.drop(first.path);
    });
  }
  edit([](Transaction& tx) { tx.set("", "all new"); });
  for (int turn = 0; turn < 3; ++turn) send([&] { return document.undo(); });
  send([&] { return document.redo(); });
  require(peer.state() == document.state() && view_of(peer) == view_of(document), "a peer follows the edits");
  check_reloads(document);
}

}  // namespace aunar::fuzz
