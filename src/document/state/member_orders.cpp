#include "document/state/member_orders.hpp"

#include <new>

#include "document/facts/value.hpp"

namespace aunar::detail {

bool MemberOrders::Member::sum() noexcept {
  const std::size_t before = std::exchange(count, 1);
  for (const Member* const side : down) count += side != nullptr ? side->count : 0;
  return count != before;
}

void MemberOrders::Order::destroy(Member* top) noexcept {
  if (top == nullptr) return;
  for (Member* const side : top->down) destroy(side);
  delete top;
}

std::pair<MemberOrders::Member*, std::size_t> MemberOrders::Order::find(const Step& step) const noexcept {
  std::size_t before = 0;
  for (Member* member = root(); member != nullptr;) {
    const bool found = member->step == step;
    const bool goes_left = !found && value_precedes(step.rest(), member->step.rest());
    if (!goes_left && member->down[0] != nullptr) before += member->down[0]->count;
    if (found) return {member, before};
    before += goes_left ? 0 : 1;
    member = member->down[goes_left ? 0 : 1];
  }
  return {nullptr, before};
}

void MemberOrders::Order::update(const Node& member) {
  const Step& step = member.step();
  Member* const held = find(step).first;
  if (held == nullptr && member.shows()) {
    insert(*new Member(step), [&](const Member& other) { return value_precedes(step.rest(), other.step.rest()); });
  } else if (held != nullptr && !member.shows()) {
    erase(*held);
    delete held;
  }
}

void MemberOrders::start(const Node& set) {
  const auto [order, added] = orders_.try_emplace(&set);
  if (!added) return;
  try {
    each(set.entries(), [&members = order->second](const Node& member) { members.update(member); });
  } catch (...) {
    orders_.erase(order);
    throw;
  }
  if (order->second.root() == nullptr) orders_.erase(order);
}

std::size_t MemberOrders::before(const Node& member) const noexcept {
  const auto order = orders_.find(member.parent());
  return order != orders_.end() ? order->second.find(member.step()).second : 0;
}

void MemberOrders::commit(std::span<Node* const> touched) noexcept {
  for (const Node* const node : touched) {
    const auto order = node->kind() == StepKind::member ? orders_.find(node->parent()) : orders_.end();
    if (order == orders_.end()) continue;
    try {
      order->second.update(*node);
      if (order->second.root() == nullptr) orders_.erase(order);
    } catch (const std::bad_alloc&) {
      orders_.erase(order);
    }
  }
}

}  // namespace aunar::detail
