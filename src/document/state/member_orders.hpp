#pragma once

#include <map>
#include <span>

#include "document/indexes/summed_tree.hpp"
#include "document/state/node.hpp"

namespace aunar::detail {

/// Where members stand in their sets, for the events that give an index. A set holds its members in no order, so only
/// one that has had such an event has an order here. It is of the members as of the last commit.
class MemberOrders {
 public:
  [[nodiscard]] bool empty() const noexcept { return orders_.empty(); }
  /// Gives a set an order if it has none, in O(n log n). Its members must be as they were before the open change.
  void start(const Node& set);
  /// How many of those members precede this one, which need not be among them. O(log n).
  [[nodiscard]] std::size_t before(const Node& member) const noexcept;
  /// Takes in what a change has done to these nodes. If memory runs out, it forgets an order.
  void commit(std::span<Node* const> touched) noexcept;

 private:
  struct Member : SummedLinks<Member> {
    explicit Member(Step named) noexcept : step(std::move(named)) {}
    bool sum() noexcept;

    Step step;
    std::size_t count = 1;
  };

  /// It owns its members, and has at least one.
  class Order : public SummedTree<Member> {
   public:
    Order() = default;
    Order(const Order&) = delete;
    Order& operator=(const Order&) = delete;
    ~Order() { destroy(root()); }

    /// The member with this step or null, and how many precede it.
    [[nodiscard]] std::pair<Member*, std::size_t> find(const Step& step) const noexcept;
    void update(const Node& member);

   private:
    static void destroy(Member* top) noexcept;
  };

  std::map<const Node*, Order> orders_;
};

}  // namespace aunar::detail
