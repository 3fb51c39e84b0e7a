// Times a keystroke as a text grows: typed forwards, backwards, and at random places.

#include <aunar/sim/random.hpp>

#include "documents.hpp"

#include <ext/rope>

namespace aunar::bench {
namespace {

/// Grows a text to 10 MB, a word at a time, each at `position(its size)`. At each power of ten, times single
/// keystrokes that are placed in the same way.
void grow_text(const std::string& name, FunctionRef<std::size_t(std::size_t)> position) {
  constexpr std::size_t rounds = 21;
  constexpr std::size_t keystrokes = 100;
  constexpr std::string_view letters = "the quick brown fox jumps over the lazy dog";
  Document document;
  std::size_t size = 0;
  std::vector<std::pair<std::size_t, std::string_view>> typed;
  typed.reserve(1'100'000);
  const auto type = [&](std::size_t length) {
    const auto& edit = typed.emplace_back(position(size), letters.substr(typed.size() % 31, length));
    document.change([&](Transaction& tx) { tx.splice("/text", edit.first, 0, edit.second); });
    size += length;
  };
  const auto type_keystrokes = [&] {
    for (std::size_t i = 0; i < keystrokes; ++i) type(1);
  };

  std::vector<double> times;
  for (std::size_t goal = 10'000; goal <= 10'000'000; goal *= 10) {
    while (size < goal) type(10);
    std::vector<double> samples(rounds);
    for (double& sample : samples) sample = cpu_seconds(type_keystrokes) / keystrokes;
    times.push_back(median(samples));
    report(name + "/keystroke_at_" + std::to_string(goal / 1000) + "kb_seconds", times.back());
  }
  report(name + "/keystroke_10mb_to_10kb_ratio", times.back() / times.front(), at_most(flat_time));

  __gnu_cxx::crope expected;
  for (const auto& [at, text] : typed) expected.insert(at, text.data(), text.size());
  check(content(document).at("text") == expected.c_str(), "the text is what was typed");
}

void run_long_text() {
  sim::Random random(1);
  grow_text("forwards", [](std::size_t size) { return size; });
  grow_text("backwards", [](std::size_t) { return std::size_t{0}; });
  grow_text("random", [&](std::size_t size) { return random.below(size + 1); });
}

const Workload long_text_workload{"long-text", run_long_text};

}  // namespace
}  // namespace aunar::bench
