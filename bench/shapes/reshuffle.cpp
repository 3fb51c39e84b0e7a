// Imports an array of 100,000 records, then the same in another order, then another order with a tenth of them edited.

#include <aunar/sim/random.hpp>

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void import_reshuffled(std::size_t count, TimeStep time) {
  sim::Random random(1);
  Json records;
  for (std::size_t id = 0; id < count; ++id) {
    records.push_back({{"id", id}, {"name", "name" + std::to_string(random.next())}, {"stock", random.below(100)}});
  }
  Document document;
  const auto import_records = [&](const std::string& step) {
    time(step, [&] { document.change([&](Transaction& tx) { tx.import_json("/records", records); }); });
    check(content(document).at("records") == records, "the document equals the array");
  };
  import_records("write");
  random.shuffle(records);
  import_records("reshuffled");
  for (std::size_t i = 0; i < count / 10; ++i) records[i]["stock"] = -1;
  random.shuffle(records);
  import_records("reshuffled_and_edited");
}

void run_reshuffle() { at_two_sizes(100'000 * scale(), import_reshuffled); }

const Workload reshuffle_workload{"reshuffle", run_reshuffle};

}  // namespace
}  // namespace aunar::bench
