// Keeps a document and a counter in a file, listens to changes, and hands them to a second store.

#include <aunar/aunar.hpp>

#include <filesystem>
#include <iostream>
#include <string>

namespace {

bool keep_and_share_notes() {
  auto store = aunar::Store::open("notes.db");
  auto notes = store.document("main");
  notes.change([](aunar::Transaction& tx) { tx.splice("/body", 0, 0, "Hi"); });  // On disk when it returns.

  auto stock = store.value<aunar::PNCounter>("stock");
  stock.change([](aunar::PNCounter& counter, aunar::Writer me) { return counter.increment(me, 5); });

  auto laptop = aunar::Store::open("laptop.db");
  const aunar::Subscription listening = laptop.document("main").subscribe("", [](const aunar::Event& event) {
    for (const aunar::Edit& edit : event.edits) std::cout << aunar::to_patch(edit) << '\n';
  });

  const aunar::Bytes file = store.bundle(laptop.summary()).encode();  // Only what the laptop lacks.
  laptop.merge(aunar::Bundle::decode(file));

  return laptop.document("main").digest() == notes.digest() &&
         laptop.value<aunar::PNCounter>("stock").get().value() == 5;
}

}  // namespace

int main() {
  const auto folder = std::filesystem::temp_directory_path() / ("aunar-" + std::to_string(aunar::random_writer()));
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  const bool shared = keep_and_share_notes();
  std::filesystem::remove_all(folder);
  return shared ? 0 : 1;
}
