#pragma once

#include "bench.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>

namespace aunar::bench {

inline constexpr const char* aunar_program = "'" AUNAR_PROGRAM "'";

/// A command in a process of its own, whose output goes to the file `output`.
class Child {
 public:
  explicit Child(const std::string& command, const std::string& output = "/dev/null")
      : script_("exec " + command + " >" + output) {
    std::string shell = "sh";
    std::string flag = "-c";
    const std::array<char*, 4> words{shell.data(), flag.data(), script_.data(), nullptr};
    check(posix_spawnp(&id_, words[0], nullptr, nullptr, words.data(), environ) == 0, script_ + " starts");
  }

  [[nodiscard]] pid_t id() const { return id_; }

  /// Waits for it to succeed, and gives the most memory that it had resident.
  double finish() {
    int status = 0;
    check(wait4(id_, &status, 0, &usage_) == id_ && status == 0, script_ + " succeeds");
    return static_cast<double>(usage_.ru_maxrss) * 1024;
  }

  /// The processor time that it took, once it has finished.
  [[nodiscard]] double cpu_seconds() const {
    timeval time{};
    timeradd(&usage_.ru_utime, &usage_.ru_stime, &time);
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  }

 private:
  std::string script_;
  pid_t id_ = 0;
  rusage usage_{};
};

/// The median time of a command, from its start to its exit. `command` is given the number of the run.
template <class Command>
double command_seconds(std::size_t runs, const Command& command) {
  std::vector<double> samples;
  while (samples.size() < runs) samples.push_back(seconds([&] { Child(command(samples.size())).finish(); }));
  return median(samples);
}

inline double start_up_seconds() {
  return command_seconds(21, [](std::size_t) { return std::string(aunar_program) + " --version"; });
}

}  // namespace aunar::bench
