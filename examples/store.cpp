// A document that is kept in a file, and is there when the file is opened again.

#include <aunar/aunar.hpp>

#include <filesystem>
#include <iostream>

int main() {
  // A folder of its own, so that the example starts empty and leaves nothing behind.
  const auto folder = std::filesystem::temp_directory_path() / ("aunar-" + std::to_string(aunar::random_writer()));
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);

  {
    auto store = aunar::Store::open("notes.db");
    auto notes = store.document("main");
    notes.change([](aunar::Transaction& tx) { tx.splice("/body", 0, 0, "Hi"); });  // On disk when it returns.
  }

  const aunar::Json body = aunar::Store::open("notes.db").document("main").to_json("/body", aunar::OnConflict::fail);
  std::cout << body << '\n';  // "Hi"

  std::filesystem::remove_all(folder);
  return body == "Hi" ? 0 : 1;
}
