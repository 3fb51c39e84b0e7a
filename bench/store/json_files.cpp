// `aunar merge-file` beside `git merge-file`, on files of three sizes, and an idle `aunar track --watch`.

#include "bench.hpp"
#include "catalogue.hpp"
#include "child.hpp"
#include "scratch.hpp"

#include <csignal>
#include <fstream>
#include <thread>

namespace aunar::bench {
namespace {

/// Writes `base`, and `ours` and `theirs`, which each change every fortieth price, and `merged`, which has both.
void write_versions(const std::filesystem::path& folder, std::size_t size) {
  constexpr std::string_view price = R"("price": )";
  // Indentation about doubles it.
  const std::string base = parse_json(catalogue(size / 2)).dump(2);
  for (const auto& [name, sides] : {std::pair("base", 0U), {"ours", 1U}, {"theirs", 2U}, {"merged", 3U}}) {
    std::ofstream out(folder / name);
    std::size_t from = 0;
    for (std::size_t count = 0, at = 0; (at = base.find(price, from)) != std::string::npos; ++count) {
      out << std::string_view(base).substr(from, at - from) << price;
      from = at + price.size();
      if (count % 20 == 0 && (sides & (1U << (count / 20 % 2))) != 0) out << '-';
    }
    out << std::string_view(base).substr(from);
  }
}

void measure_merge(const std::string& label, std::size_t size, std::size_t runs, Target time, Target memory) {
  const Scratch scratch;
  write_versions(scratch.path, size);
  const auto file = [&](const char* name) { return " " + (scratch.path / name).string(); };
  const auto bytes = static_cast<double>(file_size(scratch.path / "base"));
  const std::string by_aunar = aunar_program + (" merge-file" + file("base") + file("ours") + file("theirs"));
  const std::string by_git = "git merge-file --stdout" + file("ours") + file("base") + file("theirs");

  report(label + "/file_bytes", bytes);
  report(label + "/merge_seconds", command_seconds(runs, [&](std::size_t) { return by_aunar + " --stdout"; }), time);
  report(label + "/git_seconds", command_seconds(runs, [&](std::size_t) -> const std::string& { return by_git; }));
  // A child's peak starts at its parent's.
  const Memory reset;
  report(label + "/peak_memory_ratio", Child(by_aunar).finish() / bytes, memory);
  check(content_of(scratch.path / "ours") == content_of(scratch.path / "merged"), "the merge has both sides' changes");
}

void measure_idle_watch() {
  const Scratch scratch;
  write_versions(scratch.path, 2'000'000);
  const std::string store = scratch.path / "store.db";
  const std::string track = aunar_program + (" track " + store + " " + (scratch.path / "base").string());
  Child(aunar_program + (" init " + store)).finish();
  Child(track + " 2>/dev/null").finish();
  Child watcher(track + " --watch 2>/dev/null");
  clockid_t clock{};
  check(clock_getcpuclockid(watcher.id(), &clock) == 0, "its processor time can be read");
  const auto used_after = [&](int wait_seconds) {
    std::this_thread::sleep_for(std::chrono::seconds(wait_seconds));
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
  };
  const double started = used_after(4);
  report("idle_watch_core_ratio", (used_after(5) - started) / 5, at_most(0.01));
  kill(watcher.id(), SIGTERM);
  watcher.finish();
}

void run_json_files() {
  const double start_up = start_up_seconds();
  report("start_up_seconds", start_up);
  measure_merge("small", 100'000, 21, at_most(start_up + 0.02), {});
  measure_merge("medium", 2'000'000, 5, at_most(start_up + 0.4), {});
  measure_merge("large", 20'000'000 * scale(), 3, at_most(4 * static_cast<double>(scale())), at_most(10));
  measure_idle_watch();
}

const Workload json_files_workload{"json-files", run_json_files};

}  // namespace
}  // namespace aunar::bench
