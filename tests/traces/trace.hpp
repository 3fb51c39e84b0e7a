#pragma once

// Recordings of real typing, from github.com/josephg/editing-traces (CC BY 4.0): `automerge-paper` by Martin
// Kleppmann, and the others by Joseph Gentle and collaborators. They are not part of this repository.

#include <aunar/document/document.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace aunar::traces {

inline constexpr std::array names = {"automerge-paper", "friendsforever", "seph-blog1", "sveltecomponent"};
/// Where `replay` puts the text.
inline constexpr std::string_view text_path = "/text";
inline constexpr std::string_view absent = "the editing traces are not in $AUNAR_TEST_DATA/traces";

struct Patch {
  std::size_t at = 0;
  std::size_t deleted = 0;
  std::string text;
};

/// One transaction. With several agents, its positions refer to the merge of its parents, which are earlier steps.
struct Step {
  std::vector<Patch> patches;
  std::size_t agent = 0;
  std::vector<std::size_t> parents;
};

struct Trace {
  std::vector<Step> steps;
  std::size_t agents = 1;
  std::string final_text;
};

/// Nothing if the file is absent.
[[nodiscard]] std::optional<Trace> read(std::string_view name);

/// Makes `step` as one transaction.
Delta type(Document& document, const Step& step);

/// For each step, the others' steps that its agent must merge first, oldest first.
[[nodiscard]] std::vector<std::vector<std::size_t>> merges_before(const Trace& trace);

/// Makes each step one transaction, on a replica for each agent, and returns the first once it has merged them all.
/// `made` is shown each step's delta, in order.
[[nodiscard]] Document replay(const Trace& trace, FunctionRef<void(const Delta&)> made = {});

[[nodiscard]] std::string text_of(const Document& document);

}  // namespace aunar::traces
