#include "sync/reconcile/prober.hpp"

#include <aunar/error.hpp>

#include "document/format/wire.hpp"

#include <cassert>

namespace aunar::detail {
namespace {

// A range takes 33 bytes in a probe, and a writer about 10 in a version. So where all differs, probes add a fifth.
constexpr std::size_t most_writers_unsplit = 16;
// With so many, 16,000 writers take two round trips, and 500,000 three.
constexpr std::size_t most_parts_of_a_split = 32;
// What decoding a version spends on a range.
constexpr std::size_t memory_for_a_range = 4 * sizeof(DotRange);

[[noreturn]] void refuse_findings() { throw Error(ErrorCode::damaged, "findings came that no probe asked for"); }

}  // namespace

bool Prober::Part::is_small() const noexcept { return end - begin <= most_writers_unsplit; }

bool Prober::Comparison::wants_dots(const Part& part) const noexcept {
  return subject == Probe::Subject::version && part.is_small();
}

/// The pieces cover all of the part's range, and have equal shares of our writers.
void Prober::Comparison::split(const Part& part, std::vector<Part>& out) const {
  const std::size_t size = part.end - part.begin;
  const std::size_t pieces = std::min((size + most_writers_unsplit - 1) / most_writers_unsplit, most_parts_of_a_split);
  Part rest = part;
  for (std::size_t left = pieces; left > 1; --left) {
    const std::size_t cut = rest.begin + ((rest.end - rest.begin) / left);
    out.push_back({{rest.writers.first, writers[cut] - 1}, rest.begin, cut});
    rest = {{writers[cut], rest.writers.last}, cut, rest.end};
  }
  out.push_back(rest);
}

void Prober::Comparison::take(const Findings& findings) {
  if (findings.differs.size() != probed) refuse_findings();
  if (findings.dots.size() > room) throw Error(ErrorCode::limit, "a version passes the limit for one input");
  room -= findings.dots.size();
  std::vector<Part> left;
  Ranges wanted;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    if (i >= probed) {
      left.push_back(part);
    } else if (findings.differs[i] == 0) {
      for (const Ranges* const same : {&ours.dots, &ours.hollow}) append_within(theirs, *same, part.writers);
    } else if (wants_dots(part)) {
      append_within(wanted, findings.dots, part.writers);
    } else if (!part.is_small()) {
      split(part, left);
    }
  }
  if (wanted.size() != findings.dots.size()) refuse_findings();
  theirs.insert(theirs.end(), wanted.begin(), wanted.end());
  parts = std::move(left);
  probed = 0;
}

void Prober::start(const std::string& document, Probe::Subject subject, DotSets ours, const Limits& limits) {
  assert(!comparisons_.contains(document));
  Ranges all = ours.dots;
  all.insert(all.end(), ours.hollow.begin(), ours.hollow.end());
  if (!ours.hollow.empty()) normalize(all);
  Comparison& comparison = comparisons_[document];
  comparison.subject = subject;
  comparison.ours = std::move(ours);
  comparison.writers = wire::writers_of(all);
  comparison.room = limits.max_input_bytes / memory_for_a_range;
  comparison.split({.end = comparison.writers.size()}, comparison.parts);
}

std::optional<Probe> Prober::next() {
  if (open_.size() == max_open_probes) return std::nullopt;
  for (auto& [document, comparison] : comparisons_) {
    if (comparison.probed > 0 || comparison.parts.empty()) continue;
    comparison.probed = std::min(comparison.parts.size(), max_probed_ranges);
    Probe probe{document, comparison.subject};
    for (const Part& part : std::span(comparison.parts).first(comparison.probed)) {
      probe.ranges.push_back({part.writers, comparison.wants_dots(part), comparison.ours.digest(part.writers)});
    }
    open_.push_back(document);
    return probe;
  }
  return std::nullopt;
}

void Prober::take(const Findings& findings) {
  if (open_.empty()) refuse_findings();
  const auto found = comparisons_.find(open_.front());
  open_.pop_front();
  if (found != comparisons_.end()) found->second.take(findings);
}

bool Prober::is_busy(const std::string& document) const noexcept {
  const auto found = comparisons_.find(document);
  return found != comparisons_.end() && !found->second.parts.empty();
}

std::optional<Ranges> Prober::finish(const std::string& document) {
  const auto found = comparisons_.find(document);
  if (found == comparisons_.end() || !found->second.parts.empty()) return std::nullopt;
  Ranges theirs = std::move(found->second.theirs);
  comparisons_.erase(found);
  normalize(theirs);
  return theirs;
}

}  // namespace aunar::detail
