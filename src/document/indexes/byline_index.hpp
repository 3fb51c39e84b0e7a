#pragma once

#include <aunar/function_ref.hpp>

#include <map>
#include <set>

#include "document/facts/byline.hpp"

namespace aunar::detail {

/// A state's bylines by the dots that they cover, and which of them may have outlived their facts. Each call is
/// O(log n), or that for each range that it concerns.
class BylineIndex {
 public:
  struct Entry : Byline {
    Dot note;
    /// A live dot that it covers. With none, it is in doubt.
    Dot witness;
    /// The last witness that it had. The next is looked for from there on.
    Dot former_witness;
  };

  /// It passes over a fact that is no byline, and changes nothing if it throws.
  void add(const Fact& fact);
  void remove(Dot note) noexcept;
  [[nodiscard]] bool has(Dot note) const noexcept { return entries_.contains(note); }

  /// The one that covers a dot, or null.
  [[nodiscard]] const Entry* covering(Dot dot) const noexcept;
  /// Visits in order the parts of a range that have one byline, or none.
  void each_part(DotRange dots, FunctionRef<void(DotRange, const Entry*)> visit) const;
  /// The last that a writer wrote, or null.
  [[nodiscard]] const Entry* last_by(Writer writer) const noexcept;

  /// Puts in doubt those whose witness is among these dots, which are no longer live. A new one starts in doubt.
  void doubt(DotRange lost) noexcept;
  /// The first in doubt whose note comes after `after`, or null.
  [[nodiscard]] const Entry* next_in_doubt(Dot after) const noexcept;
  /// Ends the doubt. With no witness, it is not doubted again.
  void vouch(Dot note, Dot witness) noexcept;

 private:
  std::map<Dot, Entry> entries_;
  /// The range, and the note.
  std::set<std::pair<DotRange, Dot>> ranges_;
  /// The witness, and the note.
  std::set<std::pair<Dot, Dot>> witnesses_;
};

}  // namespace aunar::detail
