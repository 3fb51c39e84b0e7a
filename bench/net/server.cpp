// 1,000 WebSocket clients on 100 documents make 1,000 edits a second in all, through a server in a process of its own
// that commits each to disk before it passes it on.

#include <aunar/net/server.hpp>

#include "bench.hpp"
#include "load.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>

namespace aunar::bench {
namespace {

std::filesystem::path scratch_file() {
  return std::filesystem::temp_directory_path() / ("aunar-bench-" + std::to_string(random_writer()));
}

/// Serves until this object goes, or its process does.
class ServerProcess {
 public:
  ServerProcess() : file_(scratch_file()) {
    std::array<int, 2> port{};
    check(pipe(port.data()) == 0 && pipe(life_.data()) == 0, "pipes open");
    id_ = fork();
    if (id_ == 0) _exit(serve(port[1]));
    close(port[1]);
    check(read(port[0], &port_, sizeof port_) == sizeof port_, "the server starts");
  }
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess() {
    close(life_[1]);
    waitpid(id_, nullptr, 0);
  }

  [[nodiscard]] std::string url() const { return "ws://127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] double resident_bytes() const {
    double size = 0;
    double resident = 0;
    std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> size >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
  }
  [[nodiscard]] double cpu_seconds() const {
    clockid_t clock = 0;
    timespec time{};
    check(clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &time) == 0, "the server's clock can be read");
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }

 private:
  int serve(int announce) {
    close(life_[1]);
    allow_many_sockets();
    {
      const Server server(Store::open(file_));
      std::uint16_t port = server.port();
      if (write(announce, &port, sizeof port) != sizeof port || read(life_[0], &port, 1) != 0) return 1;
    }
    return std::filesystem::remove(file_) ? 0 : 1;
  }

  std::filesystem::path file_;
  std::array<int, 2> life_{};
  pid_t id_ = 0;
  std::uint16_t port_ = 0;
};

/// An edit waits for the commit that is under way, and then for its own, so the disk sets a floor under the delay.
double lone_commit_seconds() {
  const std::filesystem::path file = scratch_file();
  std::vector<double> samples;
  for (StoredDocument document = Store::open(file).document(); samples.size() < 51;) {
    samples.push_back(seconds([&] { document.change([&](Transaction& tx) { tx.set("/key", samples.size()); }); }));
  }
  std::filesystem::remove(file);
  return median(samples);
}

void run_server() {
  constexpr std::size_t warm_seconds = 10;
  constexpr std::size_t measured_seconds = 20;
  const ServerProcess server;
  Load load({server.url()}, {});
  std::ignore = load.run(warm_seconds);
  const double warm_bytes = server.resident_bytes();
  const double warm_cpu = server.cpu_seconds();
  const std::vector<double> delays = load.run(measured_seconds);
  check(delays.size() == measured_seconds * 1000 * 9, "each edit reaches the nine other clients of its document");

  report("median_delay_seconds", delays[delays.size() / 2]);
  report("p99_delay_seconds", delays[delays.size() * 99 / 100], at_most(0.1));
  report("lone_commit_seconds", lone_commit_seconds());
  report("resident_bytes", server.resident_bytes());
  report("memory_growth_ratio", server.resident_bytes() / warm_bytes, at_most(1.1));
  report("busy_ratio", (server.cpu_seconds() - warm_cpu) / measured_seconds);
}

const Workload server_workload{"server", run_server};

}  // namespace
}  // namespace aunar::bench
