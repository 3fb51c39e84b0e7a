// Writes with an author, beside the same with none: 1,000,000 at random to 1,000 keys, and the typing of a paper. The
// clock is real, or else runs at ten writes a second.

#include <aunar/sim/random.hpp>

#include "documents.hpp"
#include "traces/trace.hpp"

namespace aunar::bench {
namespace {

constexpr std::string_view some_author = "Ana Ruiz";

/// The two documents take turns, so that both meet the same machine.
void compare_with_author(const std::string& name, std::size_t steps, FunctionRef<void(Document&, std::size_t)> step) {
  constexpr std::size_t steps_in_a_turn = 10'000;
  std::array<Document, 2> documents;
  documents[1].set_author(some_author);
  std::array<double, 2> times{};
  for (std::size_t first = 0; first < steps; first += steps_in_a_turn) {
    for (std::size_t side = 0; side < 2; ++side) {
      times.at(side) += cpu_seconds([&] {
        for (std::size_t i = first; i < std::min(steps, first + steps_in_a_turn); ++i) step(documents.at(side), i);
      });
    }
  }
  check(content(documents[0]) == content(documents[1]), "an author changes no content");
  check(documents[1].blame().back().author == some_author, "the writes have their author");
  report(name + "_seconds", times[1]);
  report(name + "_to_none_ratio", times[1] / times[0], at_most(1.5));
}

void run_authors() {
  const std::size_t writes = 1'000'000 * scale();
  const auto paths = numbered("/key", 1000);
  const auto values = numbered("value-", writes);
  const auto overwrite = [&](Document& document, std::size_t i) {
    document.edit([&](Transaction& tx) { tx.set(paths[sim::Random(i).below(paths.size())], values[i]); });
  };
  compare_with_author("overwrite", writes, overwrite);

  std::uint64_t milliseconds = 1'800'000'000'000;
  Document slow({.now = [&] { return milliseconds += 100; }});
  slow.set_author(some_author);
  for (std::size_t i = 0; i < writes; ++i) overwrite(slow, i);
  report("overwrite_saved_to_json_ratio", size_of(slow.save()) / static_cast<double>(content(slow).dump().size()),
         at_most(1));

  const auto trace = traces::read("automerge-paper");
  if (!trace) skip(traces::absent);
  compare_with_author("typing", trace->steps.size() * scale(), [&](Document& document, std::size_t i) {
    std::ignore = traces::type(document, trace->steps[i % trace->steps.size()]);
  });
}

const Workload authors_workload{"authors", run_authors};

}  // namespace
}  // namespace aunar::bench
