#include "bench.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

namespace aunar::bench {
namespace {

/// The exit code that tells `scripts/bench` that a workload was skipped.
constexpr int skipped_exit_code = 77;

struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::map<std::string_view, void (*)()>& workloads() {
  static std::map<std::string_view, void (*)()> all;
  return all;
}

}  // namespace

Workload::Workload(std::string_view name, void (*run)()) { workloads().emplace(name, run); }

void report(std::string_view measure, double value, Target target) {
  std::cout << std::setprecision(10) << R"({"measure":)" << std::quoted(measure) << R"(,"value":)" << value;
  if (!target.relation.empty()) std::cout << ',' << std::quoted(target.relation) << ':' << target.bound;
  std::cout << "}\n" << std::flush;
}

void check(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error("this does not hold: " + std::string(what));
}

void skip(std::string_view why) { throw Skipped(std::string(why)); }

double heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024;
}

}  // namespace aunar::bench

int main(int argc, char** argv) {
  const auto& all = aunar::bench::workloads();
  if (argc != 2 || !all.contains(argv[1])) {
    std::cerr << "Name one workload:";
    for (const auto& [name, run] : all) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  try {
    all.at(argv[1])();
  } catch (const aunar::bench::Skipped& why) {
    std::cerr << argv[1] << " skipped: " << why.what() << '\n';
    return aunar::bench::skipped_exit_code;
  } catch (const std::exception& error) {
    std::cerr << argv[1] << " failed: " << error.what() << '\n';
    return 1;
  }
}
