// 50 values of 5 MB, written one by one to a store. What is written counts the file and its journal.

#include <aunar/sim/random.hpp>
#include <aunar/store/store.hpp>

#include <fstream>

#include "documents.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

constexpr std::size_t value_bytes = 5'000'000;

/// All that this process has passed to calls that write.
double written_bytes() {
  std::ifstream counts("/proc/self/io");
  double count = 0;
  for (std::string name; counts >> name >> count;) {
    if (name == "wchar:") return count;
  }
  skip("the system does not count what a process writes");
}

/// Of so many different characters, which decides how far it compresses.
std::string value_of(std::size_t index, std::size_t characters) {
  sim::Random random(index + 1);
  std::string value(value_bytes, ' ');
  for (char& character : value) character = static_cast<char>(127 - random.below(characters));
  return value;
}

void write_values(const std::string& name, std::size_t characters) {
  const Scratch scratch;
  const auto paths = numbered("/value", 50 * scale());
  StoredDocument document = Store::open(scratch.path / "store.db").document();
  const double before = written_bytes();
  double writing = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string value = value_of(i, characters);
    writing += cpu_seconds([&] { document.change([&](Transaction& tx) { tx.set(paths[i], value); }); });
  }
  const auto size = static_cast<double>(paths.size() * value_bytes);
  report(name + "/written_to_values_ratio", (written_bytes() - before) / size, at_most(4));
  report(name + "/write_one_seconds", writing / static_cast<double>(paths.size()));

  const StoredDocument reopened = Store::open(scratch.path / "store.db").document();
  double reading = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const auto read = [&](const Document& part) { return part.to_json(paths[i], OnConflict::fail); };
    Json value;
    reading += cpu_seconds([&] { value = reopened.view_at(paths[i], read); });
    check(value == value_of(i, characters), "the file has every value");
  }
  report(name + "/read_one_seconds", reading / static_cast<double>(paths.size()));
}

void run_large_values() {
  write_values("stays_in_the_log", 80);
  write_values("too_large_for_the_log", 128);
}

const Workload large_values_workload{"large-values", run_large_values};

}  // namespace
}  // namespace aunar::bench
