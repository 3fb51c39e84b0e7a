// Imports 20 MB of JSON text: small nested records with short keys and values, as catalogues and exports have.

#include "measures.hpp"

#include <random>

namespace aunar::bench {
namespace {

/// Half of the records are in a map and half in a list. The text is built a record at a time, so that making it adds
/// next to nothing to the peak memory.
std::string catalogue(std::size_t size) {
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

void run_import() {
  const std::string text = catalogue(20'000'000);
  const auto size = static_cast<double>(text.size());
  const double before = heap_bytes();
  Document document;
  const auto import_text = [&] { document.change([&](Transaction& tx) { tx.import_json("", parse_json(text)); }); };
  report("json_bytes", size);
  report("write_seconds", seconds(import_text), at_most(10));
  report("peak_memory_to_json_ratio", peak_resident_bytes() / size, at_most(15));
  report("memory_bytes", heap_bytes() - before);

  const Version imported = document.version();
  report("import_again_seconds", seconds(import_text));
  check(document.version() == imported, "importing the same text again changes nothing");
  check(content(save_and_load(document, "/in_order/0/id")) == parse_json(text), "the document equals the file");
}

const Workload import_workload{"import", run_import};

}  // namespace
}  // namespace aunar::bench
