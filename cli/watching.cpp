#include "watching.hpp"

#include "terminal.hpp"

namespace aunar::cli {

Watching::Watching(const Arguments& arguments)
    : name_(arguments.text("STORE")),
      store_(open_store(arguments, OpenMode::read_only,
                        [this](std::exception_ptr failure) { failure_ = std::move(failure); })) {}

void Watching::run(FunctionRef<void()> report) {
  std::uint64_t revision = store_.wait(0, {});
  note("watching " + name_ + "; Ctrl-C stops");
  for (bool stopping = false;;) {
    report();
    if (failure_) std::rethrow_exception(failure_);
    if (stopping) return;
    stopping = interrupt_.wait({});
    revision = store_.wait(revision, std::chrono::milliseconds(stopping ? 0 : 100));
  }
}

}  // namespace aunar::cli
