#pragma once

#include <aunar/document/timeline.hpp>

namespace aunar::bindings {

/// One document's history, as far as JavaScript has read it from a database, which the core cannot wait for.
/// It is lent the pages first, and then the document's rows in the log, which are the entries that no page has yet.
class LentHistory final : public detail::HistoryPages {
 public:
  static constexpr std::string_view noun = "history";
  using Page = detail::HistoryPage;

  LentHistory(std::string_view name, std::string_view author, ByteView policies);
  /// What `Timeline::encode` gave a server.
  LentHistory(ByteView encoded, std::string_view author);
  LentHistory(const LentHistory&) = delete;
  LentHistory& operator=(const LentHistory&) = delete;

  /// With no bytes, a call that needs them throws.
  void lend_page(const Page& page, std::optional<ByteView> bytes);
  /// In order. A snapshot has no time, and is no entry. Nor is a row that brings nothing new.
  void lend_row(std::uint64_t id, std::optional<Time> time, ByteView delta);
  /// For what follows.
  void set_policies(ByteView policies);

  [[nodiscard]] detail::Timeline timeline() { return {*this, present_}; }
  /// The pages that have been added or removed since they were lent, with their bytes if they are there now.
  void each_change(FunctionRef<void(const Page&, const Bytes*)> visit) const;

  [[nodiscard]] std::vector<Page> list() override;
  [[nodiscard]] Bytes read(const Page& page) override;
  void add(const Page& page, ByteView bytes) override;
  void remove(const Page& page) override;

 private:
  /// The document as of the rows so far.
  Document& replayed();

  struct Held {
    std::optional<Bytes> bytes;
    bool lent = false;
    bool added = false;
    bool removed = false;
  };
  std::map<Page, Held> pages_;
  detail::HistoryPolicies policies_;
  detail::Timeline::Present present_;
  /// Whether there is a page for entries to follow.
  bool started_ = false;
  Document document_;
  std::vector<Bytes> unmerged_;
};

}  // namespace aunar::bindings
