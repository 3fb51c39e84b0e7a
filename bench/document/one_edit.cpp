// Encodes one write of a small integer to an 8-byte key, and merges it into 1,000 keys and into 1,000,000.

#include <aunar/sim/random.hpp>

#include "measures.hpp"

#include <iomanip>
#include <set>
#include <sstream>

namespace aunar::bench {
namespace {

/// Even numbers are in the document from the start, so that new, odd ones fall among them.
std::string eight_byte_key(std::size_t number) {
  return (std::ostringstream() << "k" << std::hex << std::setfill('0') << std::setw(7) << number).str();
}

/// The times are the median over rounds of their mean, and the size is the largest.
struct EditCost {
  double write_seconds = 0;
  double merge_seconds = 0;
  double bytes = 0;
};

/// Writes to keys at random, and merges each write from its bytes. A write always changes its key's value. New keys
/// are removed after each round, so the document keeps its size.
EditCost cost_of_edits(Document& sender, Document& receiver, std::size_t count, bool new_keys) {
  constexpr std::size_t rounds = 101;
  constexpr std::size_t edits = 50;
  Handle map = sender.handle("");
  sim::Random random(1);
  std::vector<double> write_times;
  std::vector<double> merge_times;
  std::vector<std::size_t> writes_to(count);
  double largest = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<std::string> keys;
    std::vector<std::size_t> values;
    while (keys.size() < edits) {
      const std::size_t key = random.below(count);
      keys.push_back(eight_byte_key(2 * key + (new_keys ? 1 : 0)));
      values.push_back(++writes_to[key]);
    }
    std::vector<Bytes> sent(edits);
    const auto write = [&] {
      for (std::size_t i = 0; i < edits; ++i) {
        sent[i] = sender.change([&](Transaction& tx) { map.set(tx, keys[i], values[i]); }).encode();
      }
    };
    const auto merge = [&] {
      for (const Bytes& bytes : sent) receiver.merge(Delta::decode(bytes));
      check(receiver.to_json("/" + keys.back(), OnConflict::fail) == values.back(), "the last write arrived");
    };
    write_times.push_back(cpu_seconds(write) / edits);
    merge_times.push_back(cpu_seconds(merge) / edits);
    for (const Bytes& bytes : sent) largest = std::max(largest, size_of(bytes));
    if (!new_keys) continue;
    receiver.merge(sender.change([&](Transaction& tx) {
      for (const auto& key : std::set(keys.begin(), keys.end())) map.remove(tx, key);
    }));
  }
  return {median(write_times), median(merge_times), largest};
}

/// The cost of writing a new key, and of overwriting one, in a document of this size.
std::pair<EditCost, EditCost> costs_at(std::size_t count, double& peak_memory) {
  std::vector<std::string> keys(count);
  for (std::size_t key = 0; key < count; ++key) keys[key] = eight_byte_key(2 * key);
  const Memory memory;
  Document sender;
  Handle map = sender.handle("");
  sender.edit([&](Transaction& tx) {
    for (const auto& key : keys) map.set(tx, key, 0);
  });
  Document receiver = Document::load(sender.save());
  const EditCost adding = cost_of_edits(sender, receiver, count, true);
  const EditCost overwriting = cost_of_edits(sender, receiver, count, false);
  peak_memory = memory.peak();
  check(receiver.digest() == sender.digest(), "both replicas hold the same state");
  return {adding, overwriting};
}

void report_costs(const std::string& prefix, const EditCost& small, const EditCost& large) {
  report(prefix + "write_seconds", small.write_seconds);
  report(prefix + "write_large_seconds", large.write_seconds);
  report(prefix + "merge_small_seconds", small.merge_seconds);
  report(prefix + "merge_large_seconds", large.merge_seconds);
  report(prefix + "merge_large_to_small_ratio", large.merge_seconds / small.merge_seconds, at_most(flat_time));
  report(prefix + "delta_small_bytes", small.bytes, at_most(48));
  report(prefix + "delta_large_bytes", large.bytes, at_most(48));
}

void run_one_edit() {
  double peak_memory = 0;
  const auto small = costs_at(1000, peak_memory);
  const auto large = costs_at(1'000'000 * scale(), peak_memory);
  report_costs("", small.first, large.first);
  report_costs("overwrite/", small.second, large.second);
  report("peak_memory_bytes", peak_memory);
}

const Workload one_edit_workload{"one-edit", run_one_edit};

}  // namespace
}  // namespace aunar::bench
