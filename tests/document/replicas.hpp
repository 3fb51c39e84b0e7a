#pragma once

#include <gtest/gtest.h>

#include <aunar/document/document.hpp>

#include "support/refusal.hpp"

/// Two replicas, of which `b` has the greater writer.
class Replicas : public testing::Test {
 protected:
  void start(const char* typed) {
    a.change([&](aunar::Transaction& tx) { tx.set("", aunar::parse_json(typed), aunar::Syntax::typed); });
    sync();
  }
  void sync() {
    a.merge(b.difference(a.version()));
    b.merge(a.difference(b.version()));
    ASSERT_EQ(a.save(), b.save());
  }
  static std::string view(const aunar::Document& document, std::string_view path = "") {
    return document.to_json(path, aunar::OnConflict::mark).dump();
  }
  static void patch(aunar::Document& document, const char* operations) {
    document.change([&](aunar::Transaction& tx) { tx.patch(aunar::parse_json(operations)); });
  }
  static void set(aunar::Document& document, std::string_view path, const char* json) {
    document.change([&](aunar::Transaction& tx) { tx.set(path, aunar::parse_json(json), aunar::Syntax::typed); });
  }
  static void remove(aunar::Document& document, std::string_view path) {
    document.change([&](aunar::Transaction& tx) { tx.remove(path); });
  }
  static void splice(aunar::Document& document, std::size_t at, std::size_t deleted, std::string_view text,
                     aunar::UndoStep step = aunar::UndoStep::separate) {
    document.change([&](aunar::Transaction& tx) { tx.splice("/t", at, deleted, text); }, step);
  }
  /// Whether the edit is refused, and leaves `a` as it was.
  testing::AssertionResult refuses_edit(aunar::ErrorCode code, std::string_view words,
                                        aunar::FunctionRef<void(aunar::Transaction&)> edit) {
    const aunar::Bytes before = a.save();
    const testing::AssertionResult result = refuses(code, words, [&] { a.change(edit); });
    return a.save() == before ? result : testing::AssertionFailure() << "the document changed";
  }

  aunar::Document a{{.now = [] { return 100; }, .new_writer = [next = 10]() mutable { return next++; }}};
  aunar::Document b{{.now = [] { return 1; }, .new_writer = [next = 20]() mutable { return next++; }}};
};
