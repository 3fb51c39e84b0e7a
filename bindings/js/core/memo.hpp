#pragma once

#include <aunar/document/document.hpp>

#include <optional>
#include <set>

namespace aunar::bindings {

/// What a store knows of a document besides its state: the writers that it has written as, and what the removals in its
/// conflicts took. Memos join, so each tab may write its own.
class Memo {
 public:
  /// These follow a change that was made here, and any change. Each says whether the memo has changed.
  bool add_writer(Writer writer) { return writers_.insert(writer).second; }
  bool follow(Document& document);

  [[nodiscard]] bool is_own(Writer writer) const { return writers_.contains(writer); }

  /// No bytes stand for an empty one.
  [[nodiscard]] Bytes encode() const;
  /// Its bytes, unless they are those that were last taken or joined.
  [[nodiscard]] std::optional<Bytes> take();
  /// It passes over bytes that it cannot read, since no data depends on them.
  void join(ByteView bytes, Document& document);

 private:
  std::set<Writer> writers_;
  Bytes removed_;
  Bytes saved_;
};

}  // namespace aunar::bindings
