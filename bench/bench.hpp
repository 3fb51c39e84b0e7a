#pragma once

// The frame of the benchmarks. A workload is one file, `bench/GROUP/NAME.cpp`, that defines a `Workload` with that
// name. `scripts/bench` finds it by its file, builds the group's program, and runs the workload in its own process.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace aunar::bench {

/// Registers `run` under `name`, which is the file's with `-` for `_`. Define one at namespace scope.
struct Workload {
  Workload(std::string_view name, void (*run)());
};

/// How many times its usual size a workload should take.
[[nodiscard]] std::size_t scale();
/// Which of its inputs a workload should take, if it has several. Each has a process of its own.
[[nodiscard]] std::string_view input();

/// The bound that a measure should keep.
struct Target {
  std::string_view relation;
  double bound = 0;
};
[[nodiscard]] inline Target at_most(double bound) { return {"at_most", bound}; }
[[nodiscard]] inline Target at_least(double bound) { return {"at_least", bound}; }

/// How many times its cost in a small document an edit may take in a large one. A logarithm and the processor's
/// caches account for that much.
inline constexpr double flat_time = 3;

/// Reports one figure. Its name ends in its unit: `_seconds`, `_bytes`, `_ratio`, `_per_second`.
void report(std::string_view measure, double value, Target target = {});

/// Fails the run unless `holds`. Every workload checks its final content, since a fast wrong answer is no result.
void check(bool holds, std::string_view what);

/// Ends a workload that cannot run on this machine, and says why.
[[noreturn]] void skip(std::string_view why);

/// Fails the run if the file cannot be read.
[[nodiscard]] std::string content_of(const std::filesystem::path& file);

/// How long `work` takes, in seconds.
template <class Work>
[[nodiscard]] double seconds(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The processor time that `work` takes, which other programs on the machine disturb far less. It is for work that
/// has one thread and waits for nothing. The process's own clock will not do: under a time limit it moves in ticks.
template <class Work>
[[nodiscard]] double cpu_seconds(Work&& work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  const double start = now();
  work();
  return now() - start;
}

/// The middle sample, which a burst of noise does not move.
[[nodiscard]] inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

/// The bytes that the allocator has handed out and not got back, its own overhead included.
[[nodiscard]] double heap_bytes();

/// The most memory that this process has had resident.
[[nodiscard]] double peak_resident_bytes();

/// The memory taken since this was made, so that a workload's input does not count. Making one resets the peak.
class Memory {
 public:
  Memory();
  [[nodiscard]] double held() const { return heap_bytes() - heap_; }
  [[nodiscard]] double peak() const { return peak_resident_bytes() - resident_; }

 private:
  double heap_;
  double resident_;
};

}  // namespace aunar::bench
