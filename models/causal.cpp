// The subjects of the causal types.

#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include "models/catalogue.hpp"
#include "models/specifications.hpp"

namespace aunar::sim::subjects {
namespace {

template <class Flag>
struct FlagSubject : CausalSpecification {
  using State = Flag;

  static Edit draw(Turn& turn, const State& /*replica*/, Seen<Edit> seen) {
    // A disable that loses to a concurrent enable need only take away the enables that it saw.
    const char* disabled = std::same_as<Flag, DisableWinsFlag> ? "off" : "";
    return replacement("", turn.adds() ? "on" : disabled, seen);
  }
  static State apply(State& flag, const Edit& edit, Writer writer) {
    return edit.fact == "on" ? flag.enable(writer) : flag.disable(writer);
  }
  static bool read(const State& flag) { return flag.enabled(); }
  static bool expected(Seen<Edit> seen) { return facts(seen) == Strings{"on"}; }
  static std::string describe(const Edit& edit) { return edit.fact == "on" ? "enable" : "disable"; }
};

/// A map of maps of registers, whose facts are such as "x/y/z".
struct MapSubject : CausalSpecification {
  using State = ORMap<std::string, ORMap<std::string, MVRegister<std::string>>>;

  static Edit draw(Turn& turn, const State& /*replica*/, Seen<Edit> seen) {
    const std::string outer = letter(turn, 2) + '/';
    const std::string inner = outer + letter(turn, 2) + '/';
    if (turn.adds()) return replacement(inner, inner + letter(turn), seen);
    return replacement(turn.below(2) == 0 ? inner : outer, "", seen);
  }
  static State apply(State& map, const Edit& edit, Writer writer) {
    const std::string outer = edit.scope.substr(0, 1);
    if (edit.scope.size() == 2) return map.remove(writer, outer);
    const std::string inner = edit.scope.substr(2, 1);
    return edit.fact.empty() ? map[outer].remove(writer, inner) : map[outer][inner].set(writer, edit.fact.substr(4));
  }
  static Strings read(const State& map) {
    Strings all;
    for (const std::string& outer : map.keys()) {
      for (const std::string& inner : map[outer].keys()) {
        for (const std::string& value : map[outer][inner].values())
          all.push_back({outer[0], '/', inner[0], '/', value[0]});
      }
    }
    return all;
  }
  static Strings expected(Seen<Edit> seen) { return facts(seen); }
  static std::string describe(const Edit& edit) {
    return edit.fact.empty() ? "remove " + edit.scope : "set " + edit.fact;
  }
};

}  // namespace

std::vector<Entry> causal() {
  return {
      {{AddWinsSubject<ORSet<std::string>>{}, "or-set"}, "an observed-remove set"},
      {{MultiValueSubject<MVRegister<std::string>>{}, "mv-register"}, "a multi-value register"},
      {FlagSubject<EnableWinsFlag>{}, "a flag that a concurrent enable keeps on"},
      {FlagSubject<DisableWinsFlag>{}, "a flag that a concurrent disable keeps off"},
      {{MapSubject{}, "or-map"}, "an observed-remove map, of maps of registers"},
  };
}

}  // namespace aunar::sim::subjects
