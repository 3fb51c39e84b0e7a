#pragma once

#include <aunar/document/json.hpp>

#include <random>
#include <string>

namespace aunar::bench {

/// JSON text of about `size` bytes: small nested records with short keys and values, as catalogues and exports have.
/// Half are in the map `by_name` and half in the list `in_order`.
inline std::string catalogue(std::size_t size) {
  std::mt19937_64 random(size);
  const auto word = [&] {
    std::string letters(3 + random() % 7, ' ');
    for (char& letter : letters) letter = static_cast<char>('a' + random() % 26);
    return letters;
  };
  const auto record = [&](std::size_t id) {
    Json fields = {{"id", id}, {"in_stock", random() % 2 == 0}, {"price", static_cast<double>(random() % 9999) / 100}};
    fields["name"] = word() + " " + word();
    fields["url"] = "https://example.org/" + word();
    fields["tags"] = {word(), word(), word()};
    for (const char* region : {"north", "south", "east"}) fields["support"][region] = {{"since", random() % 100}};
    return fields.dump();
  };
  std::string text = R"({"by_name":{)";
  text.reserve(size + 1000);
  std::size_t id = 0;
  for (; text.size() < size / 2; ++id) text += '"' + word() + std::to_string(id) + "\":" + record(id) + ',';
  text.back() = '}';
  text += R"(,"in_order":[)";
  for (; text.size() < size; ++id) text += record(id) + ',';
  text.back() = ']';
  return text + '}';
}

}  // namespace aunar::bench
