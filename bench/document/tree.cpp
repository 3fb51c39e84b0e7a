// Moves the nodes of a tree at random, by their ids and one transaction each: on two replicas that then merge, and
// then many more times on one.

#include "measures.hpp"
#include "plain_tree.hpp"

#include <set>

namespace aunar::bench {
namespace {

constexpr std::string_view first_number = "/tree/0/number";

/// Each node and its children, by the node's number.
struct Handles {
  std::vector<Handle> nodes;
  std::vector<Handle> children;

  void move(Transaction& tx, const NodeMove& move) { nodes[move.node].move(tx, children[move.parent], move.index); }
};

/// `start` has had no moves. Each node holds its number.
Handles plant(Document& document, const PlainTree& start) {
  document.edit([](Transaction& tx) { tx.set("/tree", {{"$tree", Json::array()}}, Syntax::typed); });
  Handles handles{{document.handle("/tree")}, {document.handle("/tree")}};
  std::vector<std::size_t> sizes(start.parents.size());
  for (std::size_t node = 1; node < start.parents.size(); ++node) {
    Handle& siblings = handles.children[start.parents[node]];
    const std::size_t index = sizes[start.parents[node]]++;
    document.edit([&](Transaction& tx) { siblings.insert(tx, index, {{"number", node}}); });
    const std::string path = "/tree/" + document.element_id(siblings.path() + "/" + std::to_string(index));
    handles.nodes.push_back(document.handle(path));
    handles.children.push_back(document.handle(path + "/children"));
  }
  return handles;
}

/// Also checks that each of the `nodes` shows once.
PlainTree read_tree(const Document& document, std::size_t nodes) {
  PlainTree tree{std::vector<std::size_t>(nodes + 1), std::vector<std::vector<std::size_t>>(nodes + 1)};
  const Json top = document.to_json("/tree", OnConflict::fail);
  std::set<std::size_t> seen;
  for (std::vector<std::pair<std::size_t, const Json*>> unread{{0, &top}}; !unread.empty();) {
    const auto [parent, children] = unread.back();
    unread.pop_back();
    for (const Json& child : *children) {
      const std::size_t node = child.at("number");
      check(seen.insert(node).second, "no node shows twice");
      tree.parents.at(node) = parent;
      tree.children[parent].push_back(node);
      unread.emplace_back(node, &child.at("children"));
    }
  }
  check(seen.size() == nodes, "every node shows");
  return tree;
}

/// Each replica sends all its moves as one delta. A third merges the same moves one at a time.
void move_on_two(const PlainTree& start, sim::Random& random) {
  const std::size_t nodes = start.parents.size() - 1;
  Document planted;
  Handles handles = plant(planted, start);
  std::array replicas{Document::load(planted.save()), Document::load(planted.save())};
  std::array sides{start, start};
  std::vector<Bytes> singly;
  for (const std::size_t side : {0U, 1U}) {
    for (const NodeMove& move : sides[side].draw_moves(random, nodes)) {
      singly.push_back(replicas[side].change([&](Transaction& tx) { handles.move(tx, move); }).encode());
    }
  }

  const std::array sent{replicas[1].difference(replicas[0].version()).encode(),
                        replicas[0].difference(replicas[1].version()).encode()};
  const auto merge = [](Document& replica, const Bytes& delta) {
    replica.merge(Delta::decode(delta));
    check(replica.get(first_number).size() == 1, "the tree has a first node");
  };
  report("merge_seconds", cpu_seconds([&] {
           for (const std::size_t side : {0U, 1U}) merge(replicas[side], sent[side]);
         }));
  report("merged_bytes", size_of(sent[0]) + size_of(sent[1]));
  report("merge_singly_seconds", cpu_seconds([&] {
           for (const Bytes& delta : singly) merge(planted, delta);
         }));

  const PlainTree merged = read_tree(replicas[0], nodes);
  check(merged == read_tree(replicas[1], nodes) && merged == read_tree(planted, nodes), "the replicas agree");
  std::set<std::string> listed;
  for (const Conflict& conflict : planted.conflicts()) listed.insert("/tree/" + planted.element_id(conflict.path));
  for (std::size_t node = 1; node <= nodes; ++node) {
    const std::size_t parent = merged.parents[node];
    check(parent == sides[0].parents[node] || parent == sides[1].parents[node] ||
              listed.contains("/tree/" + planted.element_id(handles.nodes[node].path())),
          "each node is where one replica left it, or is listed");
  }
}

void move_on_one(const PlainTree& start, sim::Random& random) {
  const std::size_t nodes = start.parents.size() - 1;
  PlainTree expected = start;
  const std::vector<NodeMove> moves = expected.draw_moves(random, 100 * nodes);

  const Memory memory;
  Document document;
  Handles handles = plant(document, start);
  time_edits(moves.size(), memory, {},
             [&](std::size_t i) { document.edit([&](Transaction& tx) { handles.move(tx, moves[i]); }); });

  const Document loaded = save_and_load(document, first_number, memory);
  Json all;
  report("read_all_seconds", cpu_seconds([&] { all = content(loaded); }));
  check(read_tree(loaded, nodes) == expected, "each node is where it was last moved");
}

void run_tree() {
  sim::Random random(1);
  const PlainTree start = PlainTree::draw(random, 10'000 * scale());
  move_on_two(start, random);
  move_on_one(start, random);
}

const Workload tree_workload{"tree", run_tree};

}  // namespace
}  // namespace aunar::bench
