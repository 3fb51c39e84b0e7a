// A task board that two people edit offline: cards, columns, votes, notes, a conflict put to the user, and undo.
//
// Elements do not move between lists, so the cards are one map and each names its column. Dragging a card is then one
// write, and two people who drag the same card get a conflict to settle, never two cards.

#include <aunar/aunar.hpp>

#include <functional>
#include <iostream>
#include <sstream>
#include <string>

namespace {

using aunar::Json;
using aunar::Transaction;

/// Shows the user a question and its answers, and returns the index of the one they chose.
using Ask = std::function<std::size_t(const std::string& question, const std::vector<Json>& answers)>;

class Board {
 public:
  Board() {
    // Every board starts from one template, so all share one list of columns before they ever meet.
    document_.merge(aunar::Delta::from_template({{"columns", {"To do", "Doing", "Done"}}, {"cards", Json::object()}}));
    document_.enable_undo();
    screen_ = document_.to_json("", aunar::OnConflict::mark);
    // The screen follows events. It never reads the document again, and never works out what changed.
    const auto follow = [this](const aunar::Event& event) {
      for (const aunar::Edit& edit : event.edits) update_screen(edit);
    };
    subscription_ = document_.subscribe("", follow, aunar::Unit::utf8);
  }
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;

  /// `id` is the application's own, and has no `/` or `~`.
  void add_card(const std::string& id, const std::string& title) {
    const Json card = {{"title", title}, {"column", "To do"}, {"votes", {{"$counter", 0}}}, {"notes", {{"$text", ""}}}};
    document_.change([&](Transaction& tx) { tx.set("/cards/" + id, card, aunar::Syntax::typed); });
  }
  void remove_card(const std::string& id) {
    document_.change([&](Transaction& tx) { tx.remove("/cards/" + id); });
  }
  void drag_card(const std::string& id, const std::string& column) {
    document_.change([&](Transaction& tx) { tx.set("/cards/" + id + "/column", column); });
  }
  void drag_column(std::size_t from, std::size_t to) {
    document_.change([&](Transaction& tx) { tx.move("/columns/" + std::to_string(from), to); });
  }
  void vote(const std::string& id) {
    document_.change([&](Transaction& tx) { tx.increment("/cards/" + id + "/votes"); });
  }
  /// Types ASCII into a card's notes a key at a time. One undo takes all of it back.
  void type(const std::string& id, std::size_t at, std::string_view keys) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      document_.change([&](Transaction& tx) { tx.splice("/cards/" + id + "/notes", at + i, 0, keys.substr(i, 1)); },
                       i == 0 ? aunar::UndoStep::separate : aunar::UndoStep::extend);
    }
  }
  void undo() { document_.undo(); }
  void redo() { document_.redo(); }

  /// Gives each board what the other has. Deltas encode to bytes, so any channel would do.
  void sync(Board& other) {
    document_.merge(other.document_.difference(document_.version()));
    other.document_.merge(document_.difference(other.document_.version()));
  }

  /// Puts each open conflict to the user.
  void settle(const Ask& ask) {
    for (auto open = document_.conflicts(); !open.empty(); open = document_.conflicts()) {
      const aunar::Conflict& conflict = open.front();
      if (conflict.kind == aunar::ConflictKind::removed) {
        const std::string question =
            conflict.path + " was removed while someone wrote " + conflict.values[0].json.dump();
        const bool restore = ask(question, {"drop it", "restore it"}) == 1;
        document_.change([&](Transaction& tx) { restore ? tx.restore(conflict.path) : tx.drop(conflict.path); });
        continue;
      }
      // With a token, a third value that arrived while the user was deciding would stay, as a new conflict.
      const aunar::Reading reading = document_.read(conflict.path, aunar::Syntax::typed);
      std::vector<Json> answers;
      answers.reserve(reading.values.size());
      for (const aunar::Value& value : reading.values) answers.push_back(value.json);
      const Json chosen = answers.at(ask(conflict.path + " has several values", answers));
      document_.change([&](Transaction& tx) { tx.set(reading.token, chosen, aunar::Syntax::typed); });
    }
  }

  /// A line for each column. A card whose column is in conflict shows in none until that is settled.
  [[nodiscard]] std::string draw() const {
    std::ostringstream out;
    for (const Json& column : screen_.at("columns")) {
      out << column.get<std::string>() << ':';
      for (const Json& card : screen_.at("cards")) {
        if (card.value("column", Json()) != column) continue;
        out << " [" << card.value("title", Json()) << " +" << card.value("votes", 0) << ' '
            << card.value("notes", Json()) << ']';
      }
      out << '\n';
    }
    return out.str();
  }

 private:
  void update_screen(const aunar::Edit& edit) {
    if (edit.kind == aunar::EditKind::splice) {
      auto& text = screen_.at(Json::json_pointer(edit.path)).get_ref<std::string&>();
      text.replace(edit.at, edit.deleted, edit.value.get<std::string>());
    } else {
      screen_.patch_inplace(Json::array({aunar::to_patch(edit)}));
    }
  }

  aunar::Document document_;
  Json screen_;
  aunar::Subscription subscription_;
};

/// Stands in for a dialog, in which the user takes the last answer.
std::size_t ask_user(const std::string& question, const std::vector<Json>& answers) {
  std::cout << question << ": " << Json(answers) << " -> " << answers.back() << "\n\n";
  return answers.size() - 1;
}

/// Prints the board, and ends the program with an error if it is not as expected.
void show(const Board& board, std::string_view expected) {
  std::cout << board.draw() << '\n';
  if (board.draw() != expected) throw std::logic_error("the board should be:\n" + std::string(expected));
}

}  // namespace

int main() {
  Board phone, laptop;
  phone.add_card("paint", "Paint the hall");
  phone.type("paint", 0, "Buy paint");
  laptop.add_card("tap", "Fix the tap");
  phone.sync(laptop);

  // Apart, both vote for one card, write in its notes and drag it.
  phone.vote("paint");
  phone.drag_card("paint", "Doing");
  phone.type("paint", 4, "white ");
  laptop.vote("paint");
  laptop.drag_card("paint", "Done");
  laptop.type("paint", 9, " and tape");
  laptop.drag_column(2, 0);
  phone.sync(laptop);

  // Votes add up and the notes merge. Only the column needs a person.
  laptop.settle(ask_user);
  phone.sync(laptop);
  show(phone, R"(Done: ["Paint the hall" +2 "Buy white paint and tape"]
To do: ["Fix the tap" +0 ""]
Doing:
)");

  // Undo takes back the phone's last word, and leaves what the laptop did since.
  phone.undo();
  show(phone, R"(Done: ["Paint the hall" +2 "Buy paint and tape"]
To do: ["Fix the tap" +0 ""]
Doing:
)");
  phone.redo();

  // A removed card comes back whole.
  phone.remove_card("tap");
  phone.undo();
  phone.sync(laptop);
  show(laptop, R"(Done: ["Paint the hall" +2 "Buy white paint and tape"]
To do: ["Fix the tap" +0 ""]
Doing:
)");
}
