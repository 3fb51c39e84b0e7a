#include "files/merge/weave.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "document/import/subsequence.hpp"

namespace aunar::detail {
namespace {

std::size_t count_items(const ItemOrder& one, const ItemOrder& other) {
  std::size_t count = 0;
  for (const ItemOrder* const order : {&one, &other}) {
    for (const std::size_t item : *order) count = std::max(count, item + 1);
  }
  return count;
}

/// One side's order, read as the base with runs of items put in.
struct Strand {
  struct Run {
    ItemOrder items;
    /// It stands where the side took something out.
    bool replaces = false;
  };

  /// `common` says which items all three orders have. Which of those moved is judged among them alone, so that two
  /// sides which made the same moves agree on it.
  Strand(const ItemOrder& order, std::size_t base_size, const std::vector<bool>& common) : loose(common.size()) {
    Matching positions(base_size, unmatched);
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (common[order[i]]) positions[order[i]] = i;
    }
    const Matching staying = keep_in_order(positions);
    Run run;
    std::size_t passed = 0;
    std::size_t next_staying = 0;
    const auto end_run = [&](std::size_t before) {
      run.replaces = before > passed;
      if (!run.items.empty()) runs[before] = std::exchange(run, {});
      passed = before + 1;
    };
    for (const std::size_t item : order) {
      while (next_staying < base_size && (next_staying < passed || staying[next_staying] == unmatched)) ++next_staying;
      if (item < base_size && (common[item] ? item == next_staying : item >= passed && item < next_staying)) {
        end_run(item);
      } else {
        loose[item] = true;
        run.items.push_back(item);
      }
    }
    end_run(base_size);
  }

  /// By the item of the base that each stands before.
  std::map<std::size_t, Run> runs;
  /// The items that are in runs: those that the side inserted or moved.
  std::vector<bool> loose;
};

/// Two runs in one spot. Items that both have hold them together.
void interleave(const ItemOrder& first, const ItemOrder& second, const std::vector<bool>& in_both,
                FunctionRef<bool(std::size_t, std::size_t)> second_goes_first, ItemOrder& out) {
  auto one = first.begin();
  auto other = second.begin();
  while (one != first.end() || other != second.end()) {
    const bool take_other = one == first.end() || (other != second.end() && !in_both[*other] &&
                                                   (in_both[*one] || second_goes_first(*other, *one)));
    if (!take_other && other != second.end() && *other == *one) ++other;
    out.push_back(take_other ? *other++ : *one++);
  }
}

class Weaver {
 public:
  Weaver(std::size_t base_size, const ItemOrder& ours, const ItemOrder& theirs, const WeaveRules& rules)
      : base_size_(base_size),
        orders_{&ours, &theirs},
        rules_(rules),
        common_(find_common()),
        ours_(ours, base_size, common_),
        theirs_(theirs, base_size, common_),
        shared_(common_.size()) {}

  Woven run() && {
    for (std::size_t item = 0; item <= base_size_; ++item) {
      add_runs(item);
      if (item < base_size_ && !ours_.loose[item] && !theirs_.loose[item]) order_.push_back(item);
    }
    const bool clashes = !follows_moves();
    if (rules_.sticks) gather_sticking();
    return {std::move(order_), clashes};
  }

 private:
  [[nodiscard]] std::vector<bool> find_common() const {
    std::vector<bool> ours(std::max(base_size_, count_items(*orders_[0], *orders_[1])));
    std::vector<bool> common(ours.size());
    for (const std::size_t item : *orders_[0]) ours[item] = true;
    for (const std::size_t item : *orders_[1]) common[item] = ours[item] && item < base_size_;
    return common;
  }

  /// What both sides put somewhere goes where we put it.
  void add_runs(std::size_t before) {
    Strand::Run ours;
    Strand::Run theirs;
    if (const auto found = ours_.runs.find(before); found != ours_.runs.end()) ours = std::move(found->second);
    if (const auto found = theirs_.runs.find(before); found != theirs_.runs.end()) theirs = std::move(found->second);
    std::vector<bool>& here = shared_;
    for (const std::size_t item : ours.items) here[item] = true;
    std::erase_if(theirs.items, [&](std::size_t item) { return ours_.loose[item] && !here[item]; });
    for (const std::size_t item : ours.items) here[item] = false;
    for (const std::size_t item : theirs.items) here[item] = ours_.loose[item];

    const auto theirs_first = [&](std::size_t their_item, std::size_t our_item) {
      return rules_.precedes ? rules_.precedes(their_item, our_item) : theirs.replaces && !ours.replaces;
    };
    ItemOrder both;
    interleave(ours.items, theirs.items, here, theirs_first, both);
    // Shared items in another order come twice.
    for (const std::size_t item : both) {
      const bool is_shared = ours_.loose[item] && theirs_.loose[item] && !theirs.items.empty();
      if (!is_shared || placed_.insert(item).second) order_.push_back(item);
    }
    for (const std::size_t item : theirs.items) here[item] = false;
  }

  /// Whether each pair of neighbours that a side turned round is so here, and what both moved went to one spot.
  [[nodiscard]] bool follows_moves() const {
    const Matching positions = inverse_of(order_, common_.size());
    std::map<std::size_t, std::size_t> put_after;
    for (const ItemOrder* const order : orders_) {
      std::size_t previous = unmatched;
      std::size_t anchor = unmatched;
      for (const std::size_t item : *order) {
        if (!common_[item]) continue;
        if (previous != unmatched && previous > item && positions[previous] > positions[item]) return false;
        if (ours_.loose[item] && theirs_.loose[item] && put_after.emplace(item, anchor).first->second != anchor)
          return false;
        if (ours_.loose[item] == theirs_.loose[item]) anchor = item;
        previous = item;
      }
    }
    return true;
  }

  void gather_sticking() {
    // By the item that they stick to.
    std::multimap<std::size_t, std::size_t> leaders;
    std::multimap<std::size_t, std::size_t> followers;
    std::vector<bool> sticking(common_.size());
    const auto stick = [&](std::multimap<std::size_t, std::size_t>& others, std::size_t host, std::size_t item) {
      if (!sticking[item]) others.emplace(host, item);
      sticking[item] = true;
    };
    for (const ItemOrder* const order : orders_) {
      std::size_t host = unmatched;
      ItemOrder waiting;
      for (const std::size_t item : *order) {
        const Sticks how = item < base_size_ ? Sticks::no : rules_.sticks(item);
        if (how == Sticks::no) {
          host = item;
          for (const std::size_t leader : std::exchange(waiting, {})) stick(leaders, host, leader);
        } else {
          how == Sticks::to_next || !waiting.empty() ? waiting.push_back(item) : stick(followers, host, item);
        }
      }
    }
    ItemOrder gathered;
    const auto add = [&](const std::multimap<std::size_t, std::size_t>& others, std::size_t host) {
      for (auto [other, end] = others.equal_range(host); other != end; ++other) gathered.push_back(other->second);
    };
    add(followers, unmatched);
    for (const std::size_t item : order_) {
      if (sticking[item]) continue;
      add(leaders, item);
      gathered.push_back(item);
      add(followers, item);
    }
    order_ = std::move(gathered);
  }

  std::size_t base_size_;
  std::array<const ItemOrder*, 2> orders_;
  const WeaveRules& rules_;
  std::vector<bool> common_;
  Strand ours_;
  Strand theirs_;
  /// Of the two runs in hand: the items that both have.
  std::vector<bool> shared_;
  std::set<std::size_t> placed_;
  ItemOrder order_;
};

}  // namespace

Woven weave(std::size_t base_size, const ItemOrder& ours, const ItemOrder& theirs, const WeaveRules& rules) {
  return Weaver(base_size, ours, theirs, rules).run();
}

ItemOrder extended(const ItemOrder& order, const ItemOrder& more) {
  const Matching positions = inverse_of(order, count_items(order, more));
  std::multimap<std::size_t, std::size_t> before_position;
  std::size_t next = 0;
  for (const std::size_t item : more) {
    if (positions[item] == unmatched) {
      before_position.emplace(next, item);
    } else {
      next = positions[item] + 1;
    }
  }
  ItemOrder all;
  auto added = before_position.begin();
  for (std::size_t i = 0; i <= order.size(); ++i) {
    for (; added != before_position.end() && added->first == i; ++added) all.push_back(added->second);
    if (i < order.size()) all.push_back(order[i]);
  }
  return all;
}

}  // namespace aunar::detail
