// Two processes sync a document over a pair of pipes. The protocol does no I/O, so any transport will do.

#include <aunar/sync/memory_storage.hpp>
#include <aunar/sync/peer_protocol.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>

namespace {

/// Carries frames over two pipes, each after its length in four bytes. It never blocks on a write, since two sides
/// that did so at once would wait for ever.
class Pipe {
 public:
  Pipe(int in, int out) : in_(in), out_(out) { fcntl(out_, F_SETFL, O_NONBLOCK); }

  void send(aunar::ByteView frame) {
    for (int shift = 0; shift < 32; shift += 8) unsent_ += static_cast<char>(frame.size() >> shift);
    unsent_ += aunar::as_chars(frame);
  }
  [[nodiscard]] bool flushed() const { return unsent_.empty(); }

  /// Waits for either pipe, and hands over each whole frame. Returns false once the other side has gone.
  bool exchange(aunar::FunctionRef<void(aunar::ByteView)> deliver) {
    std::array<pollfd, 2> ready{{{in_, POLLIN}, {flushed() ? -1 : out_, POLLOUT}}};
    poll(ready.data(), ready.size(), 10);
    if (ready[1].revents != 0) unsent_.erase(0, std::max<ssize_t>(write(out_, unsent_.data(), unsent_.size()), 0));
    if (ready[0].revents == 0) return true;
    std::array<char, 4096> block{};
    const ssize_t count = read(in_, block.data(), block.size());
    if (count <= 0) return false;
    unread_.append(block.data(), count);
    while (unread_.size() >= 4) {
      std::size_t size = 0;
      for (int at = 3; at >= 0; --at) size = size << 8 | static_cast<unsigned char>(unread_[at]);
      if (unread_.size() < 4 + size) break;
      deliver(aunar::as_bytes(unread_).subspan(4, size));
      unread_.erase(0, 4 + size);
    }
    return true;
  }

 private:
  int in_;
  int out_;
  std::string unsent_;
  std::string unread_;
};

aunar::Milliseconds now() {
  return std::chrono::duration_cast<aunar::Milliseconds>(std::chrono::steady_clock::now().time_since_epoch());
}

aunar::Json edit_and_sync(const std::string& path, const std::string& value, Pipe pipe) {
  aunar::MemoryStorage<> storage;  // Or `store.storage()`, to keep it on disk.
  storage.change("main", [&](aunar::Document& document) {
    return document.change([&](aunar::Transaction& tx) { tx.set(path, value); });
  });

  constexpr aunar::PeerId other = 1;
  aunar::PeerProtocol protocol(storage, {.resend_after = {}});  // A pipe loses nothing.
  protocol.connect(other);
  while (!protocol.status(other).synced() || !pipe.flushed()) {
    const bool open = pipe.exchange([&](aunar::ByteView frame) { protocol.receive(other, frame); });
    const auto effects = protocol.poll(now());
    for (const auto& outgoing : effects.send) pipe.send(outgoing.frame);
    for (const auto& ended : effects.ended) throw aunar::Error(ended.reason);
    if (!open) break;
  }
  return storage.value("main").to_json("", aunar::OnConflict::fail);
}

}  // namespace

int main() {
  std::array<int, 2> down{};
  std::array<int, 2> up{};
  if (pipe(down.data()) != 0 || pipe(up.data()) != 0 || std::signal(SIGPIPE, SIG_IGN) == SIG_ERR) return 1;
  const bool is_child = fork() == 0;
  close(is_child ? down[1] : down[0]);
  close(is_child ? up[0] : up[1]);

  const aunar::Json both = {{"color", "red"}, {"size", "large"}};
  if (is_child) return edit_and_sync("/color", "red", Pipe(down[0], up[1])) == both ? 0 : 1;
  const aunar::Json merged = edit_and_sync("/size", "large", Pipe(up[0], down[1]));
  std::cout << merged << '\n';
  int status = 1;
  wait(&status);
  return merged == both && status == 0 ? 0 : 1;
}
