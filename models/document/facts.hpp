#pragma once

// A naive model of the document, written from its specification and sharing no code with it: a flat set of facts, a
// plain set of dots and the textbook join. It is slow so that it can be seen to be right.
//
// Its dots are not the document's, but each writer's are in the same order, which is all that a read depends on.

#include <aunar/document/reading.hpp>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace aunar::sim::model {

/// Which of the containers at one path. Only what `set` created with content has an owner: that write's marker.
struct ContainerId {
  Kind kind = Kind::map;
  Dot owner;

  bool operator==(const ContainerId&) const = default;
};

/// One step down: into a container, and on to a map's key or a list's element.
struct Descent {
  ContainerId container;
  std::string key;
  Dot element;

  bool operator==(const Descent&) const = default;
};

using Location = std::vector<Descent>;

enum class Role { value, extension, marker, member, tally, floor, item };

struct Fact {
  Role role = Role::value;
  Location at;
  /// What all but values and extensions belong to, among the containers at that location.
  ContainerId container;
  /// A value or a member in typed JSON, a text item's code point, or an extension's tag and bytes.
  Json content;
  /// Latest-wins values have one.
  std::optional<std::uint64_t> stamp;

  /// Tallies and floors: the dot that began the tally, and its total. A floor also has the tally's dot at the time.
  Dot beginning;
  std::uint64_t total = 0;
  Dot reached;

  /// Items: the parent, or nothing for the root, and the side. In a list, the element that this is a place for.
  Dot parent;
  bool left = false;
  Dot element;
  bool hollow = false;

  /// Items and tallies: whether an edit added it to a container that was there already.
  bool added = false;

  Dot dot;
};

using FactPtr = std::shared_ptr<const Fact>;

struct State {
  std::map<Dot, FactPtr> facts;
  std::set<Dot> context;

  /// Keeps the facts that both hold, and those that one holds and the other has never seen. Hollow wins.
  void join(const State& other) {
    std::erase_if(facts, [&](const auto& held) {
      return other.context.contains(held.first) && !other.facts.contains(held.first);
    });
    for (const auto& [dot, fact] : other.facts) {
      if (!context.contains(dot) || (fact->hollow && facts.contains(dot))) facts[dot] = fact;
    }
    context.insert(other.context.begin(), other.context.end());
  }
};

}  // namespace aunar::sim::model
