#pragma once

#include <aunar/document/event.hpp>
#include <aunar/document/position.hpp>

#include <unordered_map>

#include "document/events/formatting.hpp"
#include "document/events/tree_diff.hpp"
#include "document/json/spelling.hpp"
#include "document/read/render.hpp"

namespace aunar::detail {

/// Unlike `identical`, it tells bytes from their base64.
[[nodiscard]] inline bool same_view(const Json& left, const Json& right) {
  return left == right && identical(left, right);
}

/// What the open change does to the view of a state. It looks only at what the change touched: once as it was, by
/// running the journal backwards, and once as it is.
class ViewDiff {
 public:
  /// Will be asked about these pointers.
  ViewDiff(State& state, const std::vector<std::string>& paths);

  /// For `paths[index]`. It has no origin yet. `syntax` is for the values of its edits.
  [[nodiscard]] Event event(std::size_t index, Unit unit, Syntax syntax = Syntax::plain) const;

 private:
  /// What a slot shows, in just enough detail to tell whether it can be edited in place.
  struct Appearance {
    bool shows = false;
    /// A container that is all that the slot shows, unless it is a counter.
    std::optional<Marker> container;
    /// The whole view of anything else.
    Json json;
  };
  /// Some shown characters of a text.
  struct Stretch {
    Extent before;
    Extent extent;
    std::string text;
  };
  /// A touched node or an ancestor of one.
  struct Seen {
    std::vector<const Node*> children;
    Appearance appearance;
    /// Of an element: its index and place.
    std::size_t index = 0;
    Dot place;
    NodePosition position;
    /// Of a list or text: whether items that the change left alone may have changed their order.
    std::uint64_t reorderings = 0;
    bool reordered = false;
    /// Of a text: its touched dots, and those of them that showed.
    Ranges dots;
    std::vector<Stretch> stretches;
    /// Of a list or text: whether items that old marks or nodes held to may have gone.
    bool lost_items = false;
  };
  struct Watched {
    std::string path;
    const Node* slot = nullptr;
    /// The view of a path that goes on into a set or a value.
    std::optional<Json> inner;
    /// The slots under it that had conflicts, of those that were looked at, in order of address.
    std::vector<const Node*> conflicts;
  };
  using Conflicts = std::vector<std::pair<const Node*, Conflict>>;

  Seen& see(const Node& node);
  void note_mark_changes();
  void look(const Node& node, Seen& seen) const;
  [[nodiscard]] Watched watch(const std::string& path) const;
  [[nodiscard]] static Appearance appearance_of(const Node& slot);
  [[nodiscard]] std::vector<Stretch> stretches_of(const Ranges& dots) const;
  [[nodiscard]] std::vector<const Node*> possible_conflicts() const;
  void add_conflicts_around_nodes(std::vector<const Node*>& slots) const;
  void find_conflicts(const std::vector<const Node*>& slots, Conflicts& out) const;

  class Walk;

  State& state_;
  std::unordered_map<const Node*, Seen> seen_;
  /// By the slot of their texts.
  std::unordered_map<const Node*, MarkChanges> mark_changes_;
  std::vector<Watched> watched_;
  Conflicts opened_;
  Conflicts closed_;
};

}  // namespace aunar::detail
