#include <aunar/sim/failure.hpp>

#include <algorithm>

#include "sim/wording.hpp"

namespace aunar::sim {
namespace {

/// In code points, which is near enough to columns.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char unit) { return (unit & 0xc0) != 0x80; }));
}

/// A subject's words, with nothing that a terminal would act on.
std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char unit) { return unit < ' ' || unit == 0x7f; }, ' ');
  return text;
}

using TextRow = std::vector<std::string>;

/// Indented lines with aligned columns. A row of one cell is a heading, and takes no part in that.
std::string aligned(const std::vector<TextRow>& rows) {
  // One long edit must not push every other row's read off the screen.
  constexpr std::size_t widest_column = 48;
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::clamp(width_of(row[i]), widths[i], widest_column);
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += "  " + one_line(row[i]);
      text.append(widths[i] - std::min(widths[i], width_of(row[i])), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string Failure::text() const {
  std::vector<TextRow> story;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (step.at_rest && (i == 0 || !steps[i - 1].at_rest)) story.push_back({"Then everything is delivered:"});
    story.push_back({std::to_string(i + 1) + '.', detail::replica_name(step.replica), step.action,
                     step.read.empty() ? "" : "reads " + step.read, culprit == i ? "<- here" : ""});
  }
  std::vector<TextRow> shown;
  shown.reserve(evidence.size());
  for (const Evidence& item : evidence) shown.push_back({item.label, item.value});
  return one_line(detail::headline(*this)) + '\n' + std::string(statement_of(law)) + '\n' + detail::provenance(*this) +
         "\n\n" + aligned(story) + '\n' + aligned(shown);
}

}  // namespace aunar::sim
