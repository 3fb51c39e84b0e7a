#include "files/merge/forked_text.hpp"

#include <algorithm>

namespace aunar::detail {
namespace {

using namespace std::string_view_literals;

/// A longer line is broken beside a conflict, so that the markers still show what differs.
constexpr std::size_t longest_context = 200;

/// Writes lines, and holds back the two readings of a conflict until the line that it ends on is complete.
class MarkerWriter {
 public:
  explicit MarkerWriter(std::string_view newline) : newline_(newline) {}

  void add_common(std::string_view text, bool is_last) {
    if (open_) {
      const std::size_t end = text.find(newline_.back());
      const bool ends = end != std::string_view::npos;
      const std::size_t rest = ends ? end + 1 : text.size();
      const std::string_view taken = text.substr(0, rest <= longest_context ? rest : 0);
      ours_ += taken;
      theirs_ += taken;
      text.remove_prefix(taken.size());
      // Conflicts on neighbouring lines are one.
      if (text.empty() && !is_last) return;
      close();
    }
    result_.text += text;
  }

  void add_conflict(std::string_view ours, std::string_view theirs) {
    if (!open_) {
      std::string& text = result_.text;
      const std::size_t line = text.rfind(newline_.back()) + 1;
      const bool at_line_end = ours.starts_with(newline_) || theirs.starts_with(newline_);
      if (text.size() - line > longest_context && !at_line_end) {
        text += newline_;
      } else {
        ours_ = theirs_ = text.substr(line);
        text.resize(line);
      }
    }
    open_ = true;
    ours_ += ours;
    theirs_ += theirs;
  }

  MergedFile result() && { return std::move(result_); }

 private:
  void close() {
    std::string_view ours = ours_;
    std::string_view theirs = theirs_;
    const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
    const std::string_view before = ours.substr(0, ours.substr(0, same_start).rfind(newline_.back()) + 1);
    ours.remove_prefix(before.size());
    theirs.remove_prefix(before.size());
    const std::string_view after = same_last_lines(ours, theirs);
    ours.remove_suffix(after.size());
    theirs.remove_suffix(after.size());

    std::string& text = result_.text.append(before);
    if (ours != theirs) {
      const auto add_lines = [&](std::string_view lines) {
        text += lines;
        if (!lines.empty() && lines.back() != newline_.back()) text += newline_;
      };
      for (const std::string_view lines : {"<<<<<<< ours"sv, ours, "======="sv, theirs, ">>>>>>> theirs"sv})
        add_lines(lines);
      ++result_.conflicts;
    } else {
      text += ours;
    }
    text += after;
    ours_.clear();
    theirs_.clear();
    open_ = false;
  }

  [[nodiscard]] std::string_view same_last_lines(std::string_view ours, std::string_view theirs) const {
    const auto starts_line = [&](std::string_view text, std::size_t size) {
      return size == text.size() || text[text.size() - size - 1] == newline_.back();
    };
    auto size = static_cast<std::size_t>(
        std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first - ours.rbegin());
    while (size > 0 && !(starts_line(ours, size) && starts_line(theirs, size))) --size;
    return ours.substr(ours.size() - size);
  }

  std::string_view newline_;
  MergedFile result_;
  bool open_ = false;
  std::string ours_;
  std::string theirs_;
};

}  // namespace

void ForkedText::fork(FunctionRef<void(Source)> write) {
  if (only_) return write(*only_);
  const auto reading = [&](Source side) {
    only_ = side;
    write(side);
    return text_.size();
  };
  const Fork fork{text_.size(), reading(Source::ours), reading(Source::theirs)};
  only_.reset();
  if (text_.compare(fork.begin, fork.middle - fork.begin, text_, fork.middle) == 0) return text_.resize(fork.middle);
  forks_.push_back(fork);
}

MergedFile ForkedText::finish(std::string_view newline) && {
  if (forks_.empty()) return {std::move(text_)};
  const std::string_view text = text_;
  MarkerWriter writer(newline);
  std::size_t done = 0;
  for (const auto& [begin, middle, end] : forks_) {
    writer.add_common(text.substr(done, begin - done), false);
    writer.add_conflict(text.substr(begin, middle - begin), text.substr(middle, end - middle));
    done = end;
  }
  writer.add_common(text.substr(done), true);
  return std::move(writer).result();
}

}  // namespace aunar::detail
