// Passes 1,000,000 elements through a list of 1,000. One transaction appends an element and removes the first.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_queue() {
  constexpr std::size_t length = 1000;
  const std::size_t elements = 1'000'000 * scale();

  const Memory memory;
  Document document;
  Handle queue = document.handle("/queue");
  time_edits(elements, memory, {}, [&](std::size_t element) {
    document.edit([&](Transaction& tx) {
      queue.insert(tx, std::min(element, length), element);
      if (element >= length) queue.remove(tx, 0);
    });
  });

  Json expected;
  for (std::size_t element = elements - length; element < elements; ++element) expected["queue"].push_back(element);
  report("json_bytes", static_cast<double>(expected.dump().size()));
  check(content(save_and_load(document, "/queue/0", memory)) == expected, "the list has the last elements, in order");
}

const Workload queue_workload{"queue", run_queue};

}  // namespace
}  // namespace aunar::bench
