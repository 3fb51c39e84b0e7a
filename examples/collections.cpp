// Keeps a document for each asset, and follows those that are overdue.

#include <aunar/store/store.hpp>

#include <iostream>
#include <sstream>

int main() {
  const std::filesystem::path file = "plant.db";
  std::filesystem::remove(file);
  std::istringstream lines(R"({"id": 1, "due": "2026-03-01"})"
                           "\n"
                           R"({"id": 2, "due": "2027-06-01"})");

  aunar::Store store = aunar::Store::open(file);
  store.import_lines(lines, "asset/{/id}");
  store.index("due", {.paths = {"/due"}, .prefix = "asset/"});

  const aunar::Query overdue{.filter = aunar::parse_json(R"({"/due": {"$lt": "2027-01-01"}})"),
                             .selection = {.prefix = "asset/"},
                             .sort = "/due"};
  const aunar::Subscription subscription = store.follow_query(overdue, [](const aunar::QueryChange& change) {
    for (const aunar::Found& found : change.entered) std::cout << found.name << " is overdue\n";
    for (const std::string& name : change.left) std::cout << name << " is not\n";
  });
  store.document("asset/1").change([](aunar::Transaction& tx) { tx.set("/due", "2027-03-01"); });

  return store.find(overdue).empty() ? 0 : 1;
}
