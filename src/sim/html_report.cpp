// A failure as one page. It has no script, and everything that a subject says is escaped.

#include <aunar/sim/failure.hpp>

#include <algorithm>
#include <sstream>

#include "sim/wording.hpp"

namespace aunar::sim {
namespace {

constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --page: #fafaf8; --card: #fff; --ink: #1d2127; --soft: #5d6673; --line: #d5d9df;
  --band: #f0f1f3; --edit: #1f62c4; --merge: #1c7a55; --bad: #c0301f; --bad-card: #fdf0ed; }
@media (prefers-color-scheme: dark) { :root { --page: #15181c; --card: #1f242a; --ink: #e7eaee; --soft: #9ba5b2;
  --line: #3a424c; --band: #1a1e23; --edit: #7fb0f7; --merge: #63cb9f; --bad: #ff8e7e; --bad-card: #35201d; } }
body { font: 16px/1.5 system-ui, sans-serif; background: var(--page); color: var(--ink); max-width: 62rem;
  margin: 2.5rem auto; padding: 0 1.25rem; }
h1 { font-size: 1.6rem; line-height: 1.25; margin: 0 0 .5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.05rem; margin: 2rem 0 .6rem; }
p { margin: .2rem 0; }
.soft, summary { color: var(--soft); }
code, pre, .read { font-family: ui-monospace, monospace; }
table { border-collapse: collapse; width: 100%; background: var(--card); border: 1px solid var(--line); }
th, td { text-align: left; vertical-align: top; padding: .4rem .8rem; border-top: 1px solid var(--line); }
th { font-weight: 600; }
th[scope=row] { width: 38%; font-weight: 400; }
code { font-size: .9rem; overflow-wrap: anywhere; }
tr.culprit { background: var(--bad-card); }
details { margin-top: 1.5rem; }
pre, .scroll { overflow-x: auto; }
svg { display: block; font-size: 13px; }
text { fill: var(--ink); }
.name { font-size: 16px; font-weight: 700; text-anchor: middle; }
.read, .note { fill: var(--soft); font-size: 12px; }
.lane { stroke: var(--line); stroke-width: 2; }
.band { fill: var(--band); }
.step rect { fill: var(--card); stroke: var(--line); stroke-width: 1.5; }
.edit rect { stroke: var(--edit); }
.merge rect { stroke: var(--merge); }
.lost rect { stroke-dasharray: 4 3; }
.culprit rect { fill: var(--bad-card); stroke: var(--bad); stroke-width: 2.5; }
.message { fill: none; stroke: var(--soft); stroke-width: 1.5; marker-end: url(#head); }
.message.lost { stroke-dasharray: 4 4; marker-end: url(#cross); }
#head { fill: var(--soft); }
#cross { stroke: var(--bad); stroke-width: 2; }
)";

constexpr std::string_view svg_markers = R"(<defs>
<marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="6" markerHeight="6" orient="auto">
<path d="M0 0 10 5 0 10z"/></marker>
<marker id="cross" viewBox="0 0 10 10" refX="12" refY="5" markerWidth="8" markerHeight="8" orient="auto">
<path d="M1 1 9 9M1 9 9 1"/></marker></defs>
)";

constexpr std::string_view legend =
    "<p class=\"soft\"><small>Red rows should be equal. A state is shown as it reads. ⊔ is join, and ⊥ the empty state."
    "</small></p>\n";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char unit : text) {
    const bool special = unit == '&' || unit == '<' || unit == '>' || unit == '"';
    safe += special ? "&#" + std::to_string(unit) + ';' : std::string(1, unit);
  }
  return safe;
}

/// At most `longest` code points.
std::string clipped(const std::string& text, std::size_t longest) {
  std::size_t points = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) != 0x80 && ++points > longest) return text.substr(0, i) + "…";
  }
  return text;
}

/// One column for each replica and one row for each step, with time running down.
class Timelines {
 public:
  Timelines(const Failure& failure, std::ostream& out)
      : failure_(failure),
        steps_(failure.steps),
        out_(out),
        first_at_rest_(static_cast<std::size_t>(std::ranges::find_if(steps_, &Step::at_rest) - steps_.begin())) {}

  void draw() {
    const int width = left(failure_.history.replicas) - gap + margin;
    const int height = top(steps_.size());
    out_ << R"(<div class="scroll"><svg role="img" aria-label="Each replica's steps, and the messages between them")"
         << " width=\"" << width << "\" height=\"" << height << "\">\n"
         << svg_markers;
    if (first_at_rest_ < steps_.size()) {
      const int y = top(first_at_rest_) - band_heading;
      out_ << R"(<rect class="band" rx="8" y=")" << y << "\" width=\"" << width << "\" height=\"" << height - y
           << "\"/>";
      text("note", margin, y + 19, "All is delivered");
    }
    for (std::size_t replica = 0; replica < failure_.history.replicas; ++replica) {
      const int x = left(replica) + (card_width / 2);
      out_ << R"(<path class="lane" d="M)" << x << " 28V" << height << "\"/>";
      text("name", x, 18, detail::replica_name(replica));
    }
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].origin) message(*steps_[i].origin, i);
    }
    for (std::size_t i = 0; i < steps_.size(); ++i) card(i);
    out_ << "</svg></div>\n";
  }

 private:
  static constexpr int margin = 14;
  static constexpr int gap = 104;
  static constexpr int card_width = 250;
  static constexpr int card_height = 44;
  static constexpr int row_height = 56;
  static constexpr int band_heading = 30;
  static constexpr std::size_t longest_action = 34;
  static constexpr std::size_t longest_read = 31;

  static int left(std::size_t replica) { return margin + (static_cast<int>(replica) * (card_width + gap)); }
  [[nodiscard]] int top(std::size_t step) const {
    const bool in_band = first_at_rest_ < steps_.size() && step >= first_at_rest_;
    return 40 + (static_cast<int>(step) * row_height) + (in_band ? band_heading : 0);
  }

  void text(std::string_view style, int x, int y, const std::string& words) {
    out_ << "<text class=\"" << style << "\" x=\"" << x << "\" y=\"" << y << "\">" << escaped(words) << "</text>\n";
  }

  /// It runs along the rows of its two steps, where no other card stands, and changes row between two columns.
  void message(std::size_t from, std::size_t to) {
    const std::size_t sender = steps_[from].replica;
    const std::size_t receiver = steps_[to].replica;
    const int start = left(sender) + (sender < receiver ? card_width : 0);
    const int end = left(receiver) + (sender > receiver ? card_width : 0);
    const int reach = sender > receiver ? gap : -gap;
    const int turn = sender == receiver ? end : end + reach;
    const int bend = sender == receiver ? end - margin : end + (reach / 2);
    const int y1 = top(from) + (card_height / 2);
    const int y2 = top(to) + (card_height / 2);
    out_ << "<path class=\"message" << (steps_[to].kind == Event::Kind::drop ? " lost" : "") << "\" d=\"M" << start
         << ' ' << y1 << 'H' << turn << 'C' << bend << ' ' << y1 << ' ' << bend << ' ' << y2 << ' ' << end << ' ' << y2
         << "\"/>\n";
  }

  void card(std::size_t i) {
    const Step& step = steps_[i];
    const int x = left(step.replica);
    const int y = top(i);
    std::string_view style = step.kind == Event::Kind::drop ? "lost" : "merge";
    if (!step.origin) style = step.kind == Event::Kind::edit ? "edit" : "send";
    out_ << "<g class=\"step " << (failure_.culprit == i ? "culprit" : style) << "\"><title>"
         << escaped(step.action + '\n' + step.read) << R"(</title><rect rx="6" x=")" << x << "\" y=\"" << y
         << "\" width=\"" << card_width << "\" height=\"" << card_height << "\"/>";
    const std::string action = std::to_string(i + 1) + ". " + step.action;
    text("action", x + 10, y + (step.read.empty() ? 27 : 18), clipped(action, longest_action));
    if (!step.read.empty()) text("read", x + 10, y + 35, clipped("reads " + step.read, longest_read));
    out_ << "</g>\n";
  }

  const Failure& failure_;
  const std::vector<Step>& steps_;
  std::ostream& out_;
  std::size_t first_at_rest_;
};

void write_steps(const Failure& failure, std::ostream& out) {
  out << "<table><tr><th>Step<th>Replica<th>Does<th>Then reads\n";
  for (std::size_t i = 0; i < failure.steps.size(); ++i) {
    const Step& step = failure.steps[i];
    out << (failure.culprit == i ? R"(<tr class="culprit">)" : "<tr>") << "<td>" << i + 1 << "<td>"
        << detail::replica_name(step.replica) << "<td>" << escaped(step.action) << "<td><code>" << escaped(step.read)
        << "</code>\n";
  }
  out << "</table>\n";
}

}  // namespace

std::string Failure::html() const {
  const std::string title = escaped(detail::headline(*this));
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1">)" << "\n<title>" << title
      << "</title>\n<style>" << page_style << "</style>\n<h1>" << title << "</h1>\n<p>" << escaped(statement_of(law))
      << "</p>\n<p class=\"soft\">" << detail::provenance(*this) << "</p>\n<h2>What went wrong</h2>\n<table>\n";
  for (const auto& [label, value, disagrees] : evidence) {
    out << (disagrees ? R"(<tr class="culprit">)" : "<tr>") << R"(<th scope="row">)" << escaped(label) << "<td><code>"
        << escaped(value) << "</code>\n";
  }
  out << "</table>\n" << legend << "<h2>How it got there</h2>\n";
  Timelines(*this, out).draw();
  out << "<h2>Every step in full</h2>\n";
  write_steps(*this, out);
  out << "<details><summary>The history, to save and replay</summary><pre>" << escaped(history.to_json())
      << "</pre></details>\n</html>\n";
  return out.str();
}

}  // namespace aunar::sim
