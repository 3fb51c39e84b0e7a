// Two replicas in memory. One edits, the other merges, and when both write the same key neither write is lost.

#include <aunar/aunar.hpp>

#include <iostream>

int main() {
  aunar::Document phone, laptop;
  aunar::Delta delta = phone.change([](aunar::Transaction& tx) {
    tx.set("/color", "red");
    tx.increment("/visits");
  });
  laptop.change([](aunar::Transaction& tx) {
    tx.set("/color", "blue");
    tx.increment("/visits");
  });

  laptop.merge(delta);
  for (const auto& value : laptop.get("/color")) std::cout << value.json << '\n';  // "blue", then "red"

  const aunar::Json expected = aunar::parse_json(R"({"color": {"$conflict": ["blue", "red"]}, "visits": 2})");
  return laptop.to_json("", aunar::OnConflict::mark) == expected ? 0 : 1;
}
