#pragma once

#include <gtest/gtest.h>

#include <aunar/codec/envelope.hpp>
#include <aunar/document/timeline.hpp>

#include "support/refusal.hpp"

namespace past {

using namespace aunar;  // NOLINT(google-build-using-namespace)
using namespace std::chrono_literals;

inline constexpr Time new_year = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);

inline std::string typed(const Document& document, std::string_view path = "") {
  return document.get(path).empty() ? "nothing" : document.to_json(path, OnConflict::mark, Syntax::typed).dump();
}

/// A document that is kept as a store keeps one, with a clock of its own.
class Device {
 public:
  Device(std::string_view author, Writer writer)
      : document({.now = [this] { return now.time_since_epoch().count(); },
                  .new_writer = [next = writer * 1000]() mutable { return next++; }}) {
    document.set_author(author);
    detail::keep_removed(document);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  void keep(std::string_view policy) { policies.set("", policy, now); }

  /// Runs a change or a merge.
  void commit(FunctionRef<void(BeforeCommit)> operation) {
    const std::optional<Time> since = policies.kept_since("main", now);
    const auto is_state = [](const auto& page) { return page.first.kind == detail::HistoryPage::Kind::state; };
    const bool starts = since && std::ranges::none_of(pages.pages, is_state);
    const Bytes before = starts && id > 0 ? document.save() : Bytes();
    operation([&](const Delta& delta) {
      if (starts) pages.add_start(id, *since, before);
      ++id;
      if (since) pages.add_entry(id, now, "", delta.encode());
    });
    if (detail::lacks_removed(document)) timeline().find_removed(document);
  }
  void change(FunctionRef<void(Transaction&)> edit) {
    commit([&](BeforeCommit before) { document.change(edit, UndoStep::separate, before); });
  }
  void set(std::string_view path, const char* json) {
    change([&](Transaction& tx) { tx.set(path, parse_json(json), Syntax::typed); });
  }
  void patch(const char* operations) {
    change([&](Transaction& tx) { tx.patch(parse_json(operations)); });
  }
  void remove(std::string_view path) {
    change([&](Transaction& tx) { tx.remove(path); });
  }
  void splice(std::string_view path, std::size_t at, std::size_t deleted, std::string_view text) {
    change([&](Transaction& tx) { tx.splice(path, at, deleted, text); });
  }
  void revert(std::string_view path, const std::string& when) {
    const Document old = timeline().at(when);
    change([&](Transaction& tx) { tx.revert(path, old); });
  }
  void take(const Device& other) {
    commit([&](BeforeCommit before) { document.merge(other.document.difference(document.version()), before); });
  }

  [[nodiscard]] detail::Timeline timeline() {
    return {pages, {"main", now, policies.kept_since("main", now), id, [this] { return document.save(); }}};
  }
  [[nodiscard]] std::string view(std::string_view path = "") const {
    return document.to_json(path, OnConflict::mark).dump();
  }

  Time now = new_year;
  Document document;
  detail::HistoryPolicies policies;
  detail::MemoryPages pages;
  std::uint64_t id = 0;
};

inline void sync(Device& one, Device& other) {
  one.take(other);
  other.take(one);
  ASSERT_EQ(one.document.digest(), other.document.digest());
}

/// How many times its saved state names someone, once that is expanded.
inline std::size_t mentions(const Document& document, std::string_view name) {
  const Bytes saved = document.save();
  const detail::Unsealed envelope(detail::Format::document, saved);
  const std::string_view body = as_chars(envelope.body());
  std::size_t count = 0;
  for (auto at = body.find(name); at != std::string_view::npos; at = body.find(name, at + 1)) ++count;
  return count;
}

class TwoDevices : public testing::Test {
 protected:
  Device ana{"Ana", 1};
  Device bo{"Bo Ek", 2};
};

}  // namespace past
