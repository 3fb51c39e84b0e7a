#include "document/state/node_set.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <numeric>

#include "document/state/node.hpp"

namespace aunar::detail {
namespace {

constexpr std::size_t most_without_table = 8;

/// Sorts entries by their heads: a radix sort, from the last byte to the first, over the bytes that differ at all.
template <class Entry>
void sort_by_head(std::vector<Entry>& entries) {
  constexpr std::size_t least_worth_counting = 128;
  if (entries.size() < least_worth_counting) return (void)std::ranges::sort(entries, {}, &Entry::head);
  std::vector<Entry> moved(entries.size());
  for (const std::size_t word : {1, 0}) {
    std::uint64_t differing = 0;
    for (const Entry& entry : entries) differing |= entry.head[word] ^ entries.front().head[word];
    for (int shift = 0; shift < 64; shift += 8) {
      if ((differing >> shift & 0xff) == 0) continue;
      std::array<std::size_t, 256> starts{};
      for (const Entry& entry : entries) ++starts[entry.head[word] >> shift & 0xff];
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
      for (const Entry& entry : entries) moved[starts[entry.head[word] >> shift & 0xff]++] = entry;
      entries.swap(moved);
    }
  }
}

}  // namespace

std::size_t NodeSet::ByStep::operator()(const Step& step) const noexcept {
  // An address differs from run to run, so nobody can prepare keys that collide. No result depends on it.
  const auto seed = reinterpret_cast<std::uintptr_t>(&most_without_table);
  if (step.on_heap()) return XXH3_64bits_withSeed(step.view().data(), step.view().size(), seed);
  const Step::Head head = step.head();
  return XXH3_64bits_withSeed(head.data(), sizeof head, seed);
}

std::size_t NodeSet::ByStep::operator()(const Node* node) const noexcept { return (*this)(node->step()); }
bool NodeSet::ByStep::operator()(const Step& step, const Node* node) const noexcept { return step == node->step(); }

Node* NodeSet::find(const Step& step) const noexcept {
  if (table_) {
    const auto found = table_->find(step);
    return found != table_->end() ? *found : nullptr;
  }
  if (sorted_.size() > most_without_table) {
    const auto found = std::ranges::lower_bound(sorted_, step, {}, &Node::step);
    return found != sorted_.end() && (*found)->step() == step ? *found : nullptr;
  }
  for (Node* const node : sorted_) {
    if (node->step() == step) return node;
  }
  return nullptr;
}

void NodeSet::hash_if_many() {
  if (sorted_.size() <= most_without_table) return;
  table_ = std::make_unique<Table>(sorted_.begin(), sorted_.end(), sorted_.size());
  sorted_.clear();
  sorted_.shrink_to_fit();
}

void NodeSet::insert(Node* node) {
  hash_if_many();
  if (table_) {
    table_->insert(node);
  } else {
    sorted_.insert(std::ranges::upper_bound(sorted_, node->step(), {}, &Node::step), node);
  }
}

void NodeSet::erase(Node* node) noexcept {
  try {
    hash_if_many();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the array serves as well, only more slowly.
  }
  if (!table_) {
    sorted_.erase(std::ranges::find(sorted_, node));
  } else if (table_->erase(node); table_->empty()) {
    table_.reset();
  }
}

std::vector<NodeSet::Headed> NodeSet::sort_table() const {
  std::vector<Headed> entries;
  entries.reserve(table_->size());
  for (Node* const node : *table_) entries.push_back({{}, node});
  each_fetching_ahead(entries, [](Headed& entry) { entry.head = entry.node->step().head(); });
  sort_by_head(entries);
  for (auto first = entries.begin(); first != entries.end();) {
    const auto end = std::find_if(first, entries.end(), [&](const Headed& entry) { return entry.head != first->head; });
    if (end - first > 1) std::sort(first, end, [](auto& a, auto& b) { return a.node->step() < b.node->step(); });
    first = end;
  }
  return entries;
}

}  // namespace aunar::detail
