#pragma once

// Streams over another language's functions. What those throw passes through.

#include <aunar/function_ref.hpp>

#include <istream>
#include <ostream>
#include <span>
#include <string>

namespace aunar::bindings {

inline constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

/// Reads the chunks that `read` gives, up to the first that is empty. Each must last until the next is asked for.
class ChunkReader : std::streambuf, public std::istream {
 public:
  using Read = FunctionRef<std::span<char>()>;
  explicit ChunkReader(Read read) : std::istream(this), read_(read) { exceptions(badbit); }

 private:
  int underflow() override {
    const std::span<char> chunk = ended_ ? std::span<char>() : read_();
    ended_ = chunk.empty();
    setg(chunk.data(), chunk.data(), chunk.data() + chunk.size());
    return ended_ ? EOF : static_cast<unsigned char>(chunk.front());
  }

  Read read_;
  bool ended_ = false;
};

/// Hands `write` what it is given, a chunk at a time, and the rest when it is flushed.
class ChunkWriter : std::streambuf, public std::ostream {
 public:
  using Write = FunctionRef<void(std::string_view)>;
  explicit ChunkWriter(Write write) : std::ostream(this), write_(write) {
    exceptions(badbit);
    restart();
  }

 private:
  void restart() { setp(chunk_.data(), chunk_.data() + chunk_.size()); }

  int sync() override {
    const std::string_view filled(pbase(), pptr());
    restart();
    if (!filled.empty()) write_(filled);
    return 0;
  }

  int overflow(int next) override {
    sync();
    return next == EOF ? 0 : sputc(static_cast<char>(next));
  }

  Write write_;
  std::string chunk_ = std::string(chunk_bytes, '\0');
};

}  // namespace aunar::bindings
