#pragma once

#include <aunar/document/document.hpp>
#include <aunar/error.hpp>

namespace aunar {

/// A struct of the program's, loaded from a document to be edited and saved. Saving writes only the fields that have
/// changed. So it keeps the members that `T` does not know, at any depth, and whatever peers have written since, and it
/// settles no conflict in a field that it left alone. `T` converts to and from `Json`, as nlohmann's library has it.
template <class T>
class Draft {
 public:
  /// `document` is a `Document` or a `StoredDocument`. `policy` says what a field with several values is loaded as.
  /// Throws as `to_json` does, and wrong_kind if what is there is no `T`. O(its size).
  template <class AnyDocument>
  Draft(const AnyDocument& document, std::string_view path, OnConflict policy)
      : value_(load(document, path, policy)), loaded_(value_) {}

  [[nodiscard]] T& operator*() noexcept { return value_; }
  [[nodiscard]] const T& operator*() const noexcept { return value_; }
  [[nodiscard]] T* operator->() noexcept { return &value_; }
  [[nodiscard]] const T* operator->() const noexcept { return &value_; }

  /// Writes what has changed since it was loaded or last saved, as `Transaction::update_changes` does.
  void save(Transaction& tx, const ImportOptions& options = {}) const {
    tx.update_changes(token_, loaded_, value_, Syntax::plain, options);
  }

 private:
  template <class Stored>
  T load(const Stored& stored, std::string_view path, OnConflict policy) {
    return stored.view([&](const Document& document) { return load(document, path, policy); });
  }

  T load(const Document& document, std::string_view path, OnConflict policy) {
    token_ = document.read(path).token;
    try {
      return document.to_json(path, policy).template get<T>();
    } catch (const Json::exception& error) {
      throw Error(ErrorCode::wrong_kind, "'" + std::string(path) + "' does not fit the struct: " + error.what());
    }
  }

  Token token_;
  T value_;
  Json loaded_;
};

}  // namespace aunar
