#pragma once

#include "models/document/facts.hpp"
#include "models/document/operation.hpp"
#include "models/document/tree.hpp"

namespace aunar::sim::model {

enum class Outcome {
  done,
  refused,
  /// The specification says how the edit reads afterwards, but not which facts it writes.
  unpredictable,
};

/// One transaction on the model.
class Editor {
 public:
  Editor(State state, Writer writer, std::uint64_t now);

  /// Changes nothing unless it is done.
  Outcome apply(const Operation& operation);
  /// Applies it to `past`, the state that a token's read saw, and joins the result.
  Outcome apply_to_past(const State& past, const Operation& operation);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const State& delta() const { return delta_; }

 private:
  /// A container, and where it is.
  struct Target {
    Location at;
    ContainerId id;

    [[nodiscard]] Location child(std::string key, Dot element = {}) const;
  };
  enum class Missing { create, refuse };
  /// Settling replaces the sides of a conflict, and leaves the remains and extensions at their path.
  enum class Scope { everything, sides };

  void dispatch(const Operation& operation);

  Dot write(Fact fact);
  void put(Fact fact);
  void erase_if(FunctionRef<bool(const Fact&)> goes);
  void hollow_if(const Target& sequence, FunctionRef<bool(const Fact&)> goes);

  [[nodiscard]] Container contents(const Target& target) const;
  Location locate(const std::string& path, Missing missing);
  Target enter(const Location& at, const Container& container);
  Target open(const Location& at, Kind kind, Missing missing = Missing::create);

  void replace(const Location& at, const Json& typed, Scope scope = Scope::everything);
  [[nodiscard]] std::uint64_t stamp_at(const Location& at) const;
  void create(const Location& at, const Json& typed);
  void remove(const Location& at);
  void increment(const Target& counter, std::int64_t amount);
  void reset(const Target& counter);
  void discard(const Target& set, const Json& member);
  Dot place(const Target& sequence, Dot neighbour, Json content, Dot element = {}, bool added = true);
  std::vector<Standing> place_all(const Target& list);
  void insert(const std::string& path, const Json& typed);
  void move(const Location& at, std::size_t to);
  void splice(const Target& text, const Operation& operation);
  void settle(const Location& at, const Operation& operation);
  void restore(const Location& at, const Container& container);

  State state_;
  State delta_;
  Dot next_;
  std::uint64_t now_;
  /// The latest-wins values that this transaction has removed.
  std::vector<FactPtr> replaced_;
};

}  // namespace aunar::sim::model
