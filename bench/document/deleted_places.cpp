// The memory that deleted items leave: those of a text and of a list that were each put at a random place, and so are a
// hollow run each, and those of a list that one writer empties and refills.

#include <aunar/sim/random.hpp>

#include "documents.hpp"

namespace aunar::bench {
namespace {

/// The memory that each call of `round` leaves, once the first of them have given the document its working size.
double bytes_left_by_each(FunctionRef<void()> round) {
  constexpr std::size_t first = 1000;
  const std::size_t measured = 100'000 * scale();
  for (std::size_t i = 0; i < first; ++i) round();
  const Memory memory;
  for (std::size_t i = 0; i < measured; ++i) round();
  return std::max(memory.held(), 0.0) / static_cast<double>(measured);
}

/// One transaction removes an item at random, and inserts another. About one in 1,000 continues the run before it.
void leave_hollow_runs(bool is_text) {
  constexpr std::size_t length = 1000;
  sim::Random random(1);
  Document document;
  document.edit([&](Transaction& tx) {
    if (is_text) return tx.splice("/items", 0, 0, std::string(length, 'x'));
    tx.set("/items", std::vector(length, 0));
  });
  Handle items = document.handle("/items");
  const Json expected = content(document);
  const auto replace = [&](Transaction& tx) {
    const std::size_t removed = random.below(length);
    const std::size_t inserted = random.below(length);
    if (is_text) {
      items.splice(tx, removed, 1, "");
      items.splice(tx, inserted, 0, "x");
    } else {
      items.remove(tx, removed);
      items.insert(tx, inserted, 0);
    }
  };
  const double bytes = bytes_left_by_each([&] { document.edit(replace); });
  report(is_text ? "text_per_run_bytes" : "list_per_run_bytes", bytes, at_most(40));
  check(content(Document::load(document.save())) == expected, "the live items are there");
}

/// One transaction removes the ten elements, and the next appends ten.
void refill_list() {
  constexpr std::size_t length = 10;
  Document document;
  Handle list = document.handle("/list");
  const auto fill = [&](Transaction& tx) {
    for (std::size_t i = 0; i < length; ++i) list.insert(tx, i, i);
  };
  const auto empty = [&](Transaction& tx) {
    for (std::size_t i = 0; i < length; ++i) list.remove(tx, 0);
  };
  document.edit(fill);
  const Json expected = content(document);
  const double bytes = bytes_left_by_each([&] {
    document.edit(empty);
    document.edit(fill);
  });
  // Any trace of a refill takes a byte or more.
  report("per_refill_bytes", bytes, at_most(0.5));
  check(content(document) == expected, "the list is full again");
}

void run_deleted_places() {
  leave_hollow_runs(true);
  leave_hollow_runs(false);
  refill_list();
}

const Workload deleted_places_workload{"deleted-places", run_deleted_places};

}  // namespace
}  // namespace aunar::bench
