// A 10 MB string, as a value and as a text. Small edits beside it or in it number one for each 1,000 of its bytes.

#include <aunar/sim/random.hpp>

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void hold_large_value(std::size_t size, TimeStep time) {
  sim::Random random(1);
  std::string large(size, ' ');
  for (char& letter : large) letter = static_cast<char>('a' + random.below(26));
  const std::size_t edits = size / 1000;

  Document sender;
  Document receiver;
  const auto send = [&](FunctionRef<void(Transaction&)> edit) {
    receiver.merge(Delta::decode(sender.change(edit).encode()));
  };
  time("write", [&] { send([&](Transaction& tx) { tx.set("/value", large); }); });
  time("edit_beside", [&] {
    for (std::size_t i = 0; i < edits; ++i) send([&](Transaction& tx) { tx.set("/small", i); });
  });
  time("paste", [&] { send([&](Transaction& tx) { tx.splice("/text", 0, 0, large); }); });
  time("edit_inside", [&] {
    for (std::size_t i = 0; i < edits; ++i) {
      const std::size_t at = random.below(size);
      send([&](Transaction& tx) { tx.splice("/text", at, 1, "!"); });
    }
  });
  time("save_and_load", [&] { receiver = Document::load(receiver.save()); });
  Json all;
  time("read_all", [&] { all = content(receiver); });
  check(all.at("value") == large && all == content(sender), "the value and the text arrived");
}

void run_large_value() { at_two_sizes(10'000'000 * scale(), hold_large_value); }

const Workload large_value_workload{"large-value", run_large_value};

}  // namespace
}  // namespace aunar::bench
