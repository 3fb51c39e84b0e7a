// An older program edits a card, and keeps what a newer one has added.

#include <aunar/document/draft.hpp>

#include <iostream>

namespace {

struct Card {
  std::string title;
  bool done = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Card, title, done)

}  // namespace

int main() {
  aunar::Document document;
  document.change([](aunar::Transaction& tx) { tx.set("/card", {{"title", "Paint"}, {"due", "Friday"}}); });

  aunar::Draft<Card> draft(document, "/card", aunar::OnConflict::pick);
  draft->done = true;
  document.change([&](aunar::Transaction& tx) { draft.save(tx); });

  const aunar::Json card = document.to_json("/card", aunar::OnConflict::fail);
  std::cout << card << '\n';
  return card.dump() == R"({"done":true,"due":"Friday","title":"Paint"})" ? 0 : 1;
}
