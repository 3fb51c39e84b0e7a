#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

namespace aunar::bench {

/// A folder that goes with this object. It is in the current one, since the temporary folder is often in memory.
struct Scratch {
  Scratch() { std::filesystem::create_directory(path); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path = "scratch-" + std::to_string(::getpid());
};

}  // namespace aunar::bench
