#include "sim/wording.hpp"

#include <array>

namespace aunar::sim {
namespace {

struct LawWords {
  std::string_view name;
  std::string_view statement;
};

// In the order of `Law`.
constexpr std::array<LawWords, 13> law_words{{
    {"commutativity", "The order of a join must not matter: a ⊔ b = b ⊔ a."},
    {"associativity", "The grouping of joins must not matter: (a ⊔ b) ⊔ c = a ⊔ (b ⊔ c)."},
    {"idempotence", "A repeated message must change nothing: a ⊔ a = a."},
    {"bottom", "Joining the empty state must change nothing: a ⊔ ⊥ = a = ⊥ ⊔ a."},
    {"inflation", "No edit may go down the order, or an old state would undo it: after ⊔ before = after."},
    {"delta", "Joining an edit's delta must have the edit's effect: before ⊔ delta = after."},
    {"round trip", "Decoding a state's bytes must give that state."},
    {"difference", "A difference must hold what the other side lacks, and be empty if that is nothing."},
    {"version", "States with equal versions must be equal."},
    {"convergence", "Replicas that have seen the same edits must hold equal states, and read alike."},
    {"canonical bytes", "Equal states must encode to equal bytes."},
    {"specification", "A replica must read what the edits that it has seen call for."},
    {"no exception", "No edit, join, read or encoding may throw."},
}};
static_assert(law_words.size() == static_cast<std::size_t>(Law::no_exception) + 1);

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::string_view name_of(Law law) noexcept { return law_words[static_cast<std::size_t>(law)].name; }
std::string_view statement_of(Law law) noexcept { return law_words[static_cast<std::size_t>(law)].statement; }

std::string detail::replica_name(std::size_t replica) {
  constexpr std::size_t letters = 26;
  const std::string letter(1, static_cast<char>('A' + (replica % letters)));
  return replica < letters ? letter : letter + std::to_string((replica / letters) + 1);
}

std::string detail::headline(const Failure& failure) {
  return failure.history.subject + " breaks a law: " + std::string(name_of(failure.law));
}

std::string detail::provenance(const Failure& failure) {
  const History& history = failure.history;
  const std::string size = counted(history.events.size(), "event") + " on " + counted(history.replicas, "replica");
  const std::string seed = "Seed " + std::to_string(history.seed);
  if (failure.original_events == history.events.size()) return seed + ": " + size + '.';
  return seed + " (run " + std::to_string(failure.runs) + "), shrunk from " +
         counted(failure.original_events, "event") + " to " + size + '.';
}

}  // namespace aunar::sim
