// Encodes one write of a small integer to an 8-byte key, and merges it into 1,000 keys and into 1,000,000.

#include "measures.hpp"

#include <random>

namespace aunar::bench {
namespace {

/// Eight bytes of key. Even numbers are in the document from the start, so that new, odd ones fall among them.
std::string eight_byte_path(std::size_t number) { return "/k" + std::to_string(10'000'000 + number).substr(1); }

/// The cost of one edit: the median over rounds of their mean.
struct EditCost {
  double encode_seconds = 0;
  double merge_seconds = 0;
  double bytes = 0;
};

/// Writes to keys at random, and merges each write from its bytes. New keys are removed after each round, so the
/// document keeps its size.
EditCost cost_of_edits(Document& sender, Document& receiver, std::size_t keys, bool new_keys) {
  constexpr std::size_t rounds = 201;
  constexpr std::size_t edits = 50;
  std::mt19937_64 random(keys);
  std::vector<double> encode_times;
  std::vector<double> merge_times;
  EditCost cost;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<std::string> paths(edits);
    for (auto& path : paths) path = eight_byte_path(2 * (random() % keys) + (new_keys ? 1 : 0));
    std::vector<Bytes> sent(edits);
    const auto encode = [&] {
      for (std::size_t i = 0; i < edits; ++i) sent[i] = set(sender, paths[i], i).encode();
    };
    const auto merge = [&] {
      for (const Bytes& bytes : sent) receiver.merge(Delta::decode(bytes));
    };
    encode_times.push_back(seconds(encode) / edits);
    merge_times.push_back(seconds(merge) / edits);
    for (const Bytes& bytes : sent) cost.bytes = std::max(cost.bytes, size_of(bytes));
    check(receiver.to_json(paths.back(), OnConflict::fail) == edits - 1, "the last write arrived");
    if (!new_keys) continue;
    receiver.merge(sender.change([&](Transaction& tx) {
      for (const auto& path : paths) {
        if (!tx.get(path).empty()) tx.remove(path);
      }
    }));
  }
  cost.encode_seconds = median(encode_times);
  cost.merge_seconds = median(merge_times);
  return cost;
}

/// The cost of writing a new key, and of overwriting one, in a document of this size.
std::pair<EditCost, EditCost> costs_at(std::size_t keys) {
  Document sender;
  for (std::size_t key = 0; key < keys; ++key) set(sender, eight_byte_path(2 * key), key % 100);
  Document receiver = Document::load(sender.save());
  const EditCost adding = cost_of_edits(sender, receiver, keys, true);
  const EditCost overwriting = cost_of_edits(sender, receiver, keys, false);
  check(receiver.digest() == sender.digest(), "both replicas hold the same state");
  return {adding, overwriting};
}

void report_costs(const std::string& prefix, const EditCost& small, const EditCost& large) {
  report(prefix + "write_seconds", small.encode_seconds);
  report(prefix + "largest_delta_bytes", std::max(small.bytes, large.bytes), at_most(48));
  report(prefix + "merge_into_1k_seconds", small.merge_seconds);
  report(prefix + "merge_into_1m_seconds", large.merge_seconds);
  report(prefix + "merge_1m_to_1k_ratio", large.merge_seconds / small.merge_seconds, at_most(flat_time));
}

void run_one_edit() {
  const auto small = costs_at(1000);
  const auto large = costs_at(1'000'000);
  report_costs("", small.first, large.first);
  report_costs("overwrite/", small.second, large.second);
}

const Workload one_edit_workload{"one-edit", run_one_edit};

}  // namespace
}  // namespace aunar::bench
