#pragma once

#include <aunar/codec/bytes.hpp>

#include "net/mailbox/pause.hpp"

#include <nats/nats.h>
#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace aunar::detail {

/// Asks JetStream things, through whichever node of a cluster answers. Credentials are the environment's `NATS_*`.
class NatsConnection {
 public:
  /// `servers` are `nats://` URLs. The nodes that they tell of are used too.
  explicit NatsConnection(std::set<std::string> servers) : servers_(std::move(servers)) {}
  NatsConnection(const NatsConnection&) = delete;
  NatsConnection& operator=(const NatsConnection&) = delete;
  ~NatsConnection() { disconnect(); }

  /// Calls `heard`, on another thread, when another client sends on `subject` and when the connection drops.
  /// It takes effect at the next connection.
  void listen(std::string subject, std::function<void()> heard);

  /// JetStream's answer, which may be a refusal. The request is repeated through a lost node or an election, so it
  /// must do no harm twice. Throws `Error` if no answer comes.
  [[nodiscard]] nlohmann::json request(const std::string& subject, ByteView body);
  /// Sends an empty message, with no promise that it arrives.
  void notify(const std::string& subject);
  /// The most that one message may carry.
  [[nodiscard]] std::size_t max_payload();

  void interrupt() noexcept;

 private:
  void connect();
  void disconnect() noexcept;
  void learn_servers();

  std::set<std::string> servers_;
  std::string subject_;
  std::function<void()> heard_;
  Pause pause_;
  /// Guards changes of `connection_` against `interrupt`.
  std::mutex mutex_;
  std::unique_ptr<natsConnection, decltype(&natsConnection_Destroy)> connection_{nullptr, natsConnection_Destroy};
  std::thread listener_;
};

}  // namespace aunar::detail
