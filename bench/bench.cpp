#include "bench.hpp"

#include <malloc.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

namespace aunar::bench {
namespace {

std::size_t given_scale = 1;
std::string_view given_input;

struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::map<std::string_view, void (*)()>& workloads() {
  static std::map<std::string_view, void (*)()> all;
  return all;
}

}  // namespace

Workload::Workload(std::string_view name, void (*run)()) { workloads().emplace(name, run); }

std::size_t scale() { return given_scale; }
std::string_view input() { return given_input; }

void report(std::string_view measure, double value, Target target) {
  std::cout << std::setprecision(10) << R"({"measure":)" << std::quoted(measure) << R"(,"value":)" << value;
  if (!target.relation.empty()) std::cout << ',' << std::quoted(target.relation) << ':' << target.bound;
  std::cout << "}\n" << std::flush;
}

void check(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error("this does not hold: " + std::string(what));
}

void skip(std::string_view why) { throw Skipped(std::string(why)); }

std::string content_of(const std::filesystem::path& file) {
  std::ifstream stream(file);
  check(stream.is_open(), file.string() + " can be read");
  return (std::ostringstream() << stream.rdbuf()).str();
}

double heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  check(static_cast<bool>(status >> kibibytes), "the kernel reports the peak memory");
  return kibibytes * 1024;
}

Memory::Memory() {
  malloc_trim(0);
  check(static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush), "the peak can be reset");
  resident_ = peak_resident_bytes();
  heap_ = heap_bytes();
}

}  // namespace aunar::bench

int main(int argc, char** argv) {
  const auto& all = aunar::bench::workloads();
  if (argc > 2) aunar::bench::given_scale = std::strtoul(argv[2], nullptr, 10);
  if (argc > 3) aunar::bench::given_input = argv[3];
  if (argc < 2 || argc > 4 || !all.contains(argv[1]) || aunar::bench::scale() == 0) {
    std::cerr << "usage: " << argv[0] << " WORKLOAD [SCALE [INPUT]]\nworkloads:";
    for (const auto& [name, run] : all) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  try {
    all.at(argv[1])();
  } catch (const aunar::bench::Skipped& why) {
    std::cout << R"({"skipped":)" << std::quoted(why.what()) << "}\n";
  } catch (const std::exception& error) {
    std::cerr << argv[1] << " failed: " << error.what() << '\n';
    return 1;
  }
}
