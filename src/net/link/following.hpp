#pragma once

#include <aunar/store/store.hpp>
#include <aunar/sync/name_set.hpp>

namespace aunar::detail {

/// What a link follows, and what it still owes its target: the documents that left its selection with unsent changes.
///
/// Once a link has changed its selection, a record in the store has both, for the next link to that target. A store
/// whose links keep to their first selection never has one. The store's lock guards all this.
class Following {
 public:
  struct Documents {
    Selection selection;
    /// The first of those that are owed.
    std::vector<std::string> also;
  };

  Following(Store store, Selection selection, std::string_view target);

  /// Takes over what an earlier link to this target left unsent. Only the first call does anything.
  void resume();
  /// It costs the documents that leave.
  void select(Selection selection);
  /// Lets go of the owed documents that have been sent, and says whether there were any.
  bool drop_sent();
  [[nodiscard]] bool is_selected(std::string_view document) const;
  [[nodiscard]] Documents documents() const;

 private:
  void locked(FunctionRef<void()> work) const;
  [[nodiscard]] NameSet unsent_among(const NameSet& documents) const;
  void save(const NameSet& selected, const NameSet& owed, bool has_changed);

  Store store_;
  std::string key_;
  Selection selection_;
  NameSet selected_;
  NameSet owed_;
  bool resumed_ = false;
  bool has_changed_ = false;
};

}  // namespace aunar::detail
