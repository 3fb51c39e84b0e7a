// The input is a history as a server sends it. Whatever is accepted is then listed, opened and compared.

#include <aunar/document/timeline.hpp>

#include "exercise.hpp"
#include "outline.hpp"
#include "samples.hpp"
#include "target.hpp"

namespace aunar::fuzz {
namespace {

using detail::MemoryPages;
using detail::Timeline;
using std::chrono::hours;

constexpr Time first_time{hours(500'000)};

/// Says whether it succeeded. Pages are read late, and sound ones may still contradict each other or lack a state.
bool attempt(FunctionRef<void()> read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io || error.code() == ErrorCode::misuse) throw;
    return false;
  }
}

std::vector<HistoryEntry> checked_log(const History& history, std::string_view path, std::size_t limit) {
  std::vector<HistoryEntry> entries = history.log(path, limit);
  require(entries.size() <= limit, "a log keeps to its limit");
  for (const HistoryEntry& entry : entries) {
    const Json texts{entry.author.value_or(""), entry.others, entry.user.value_or(""), entry.label.value_or(""),
                     entry.paths};
    std::ignore = texts.dump();  // It throws unless they are UTF-8.
  }
  return entries;
}

bool run_history(std::string_view input) {
  const auto history = decoded([&] { return Timeline::decode(fill_in(input)[0], input_limits); });
  if (!history) return false;
  std::vector<HistoryEntry> entries;
  const bool accepted = attempt([&] { entries = checked_log(*history, "", SIZE_MAX); });
  std::vector<When> states{"first", "1h"};
  if (!entries.empty()) {
    const HistoryEntry& middle = entries[entries.size() / 2];
    states.insert(states.end(), {entries.front().id, middle.id, middle.time, entries.back().id});
    if (!middle.paths.empty()) attempt([&] { checked_log(*history, middle.paths.back(), 2); });
  }
  for (std::size_t index = 0; index < states.size(); ++index) {
    std::optional<Document> past;
    if (!attempt([&] { past = history->at(states[index]); })) continue;
    check_reloads(*past);
    // Of these, some lead forward and some back.
    const std::optional<When> to = index == 0 ? std::nullopt : std::optional(states[(index + 3) % states.size()]);
    attempt([&] { require(history->diff(states[index], to).is_array(), "a diff is a patch"); });
  }
  return accepted;
}

/// The outline of an encoded history and its pages. `lone` stands for its page of changes, if it is given.
std::string outline_of_history(ByteView encoded, const std::string& lone = {}) {
  MemoryPages decoded_pages;
  std::ignore = Timeline::decode(encoded, {}, decoded_pages);
  std::string outline = outline_of(encoded);
  for (const auto& [page, bytes] : decoded_pages.pages) {
    if (bytes.empty()) continue;
    ByteWriter plain;
    plain.sized(bytes);
    const bool is_lone = !lone.empty() && page.kind == detail::HistoryPage::Kind::changes;
    outline.replace(outline.find(as_chars(plain.view())), plain.size(), sized(is_lone ? lone : outline_of(bytes)));
  }
  return outline;
}

/// What a store would keep of these commits, an hour apart, with a checkpoint after the first and a start before the
/// one at `start`.
Bytes recorded(const std::vector<Delta>& commits, std::size_t start, bool has_policy = true) {
  Document document(fixed_environment(50));
  MemoryPages pages;
  Timeline::Present present{.name = "main", .now = first_time, .state = [&] { return document.save(); }};
  for (const Delta& commit : commits) {
    if (has_policy && present.id == start) {
      present.kept_since = present.now;
      pages.add_start(present.id, present.now, start == 0 ? Bytes() : document.save());
    }
    document.merge(commit);
    present.now += hours(1);
    ++present.id;
    if (present.kept_since) pages.add_entry(present.id, present.now, present.id % 3 == 0 ? "ana" : "", commit.encode());
    if (present.id == 1) Timeline(pages, present).checkpoint("first");
  }
  return Timeline(pages, present).encode();
}

std::vector<Delta> commits_with_authors() {
  Document document(fixed_environment(1));
  std::vector<Delta> commits;
  for (const char* author : {"Ana", "Bo", "", "Ana"}) {
    document.set_author(author);
    commits.push_back(document.change([&](Transaction& tx) {
      tx.splice("/text", 0, 0, "ab");
      tx.set("/by", author);
    }));
  }
  return commits;
}

std::vector<std::string> history_seeds() {
  const Delta only = commits_with_authors()[0];
  return {
      outline_of_history(recorded(sample_history(), 0)),
      outline_of_history(recorded(marks_and_tree_histories()[0], 2)),
      outline_of_history(recorded(marks_and_tree_histories()[1], 0)),
      outline_of_history(recorded(commits_with_authors(), 1)),
      outline_of_history(recorded(commits_with_authors(), 0, false)),
      outline_of_history(recorded({only}, 0), '\0' + sized("ana") + outline_of(only.encode())),
  };
}

}  // namespace

const Target history_target{"history", run_history, history_seeds};

}  // namespace aunar::fuzz
