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
  explicit NatsConnection(std::set<std::string> servers);
  NatsConnection(const NatsConnection&) = delete;
  NatsConnection& operator=(const NatsConnection&) = delete;
  ~NatsConnection() { disconnect(); }

  /// Calls `on_news`, on another thread, when another client sends on `subject` and when the connection drops.
  /// It takes effect at the next connection.
  void listen(std::string subject, std::function<void()> on_news);

  /// JetStream's answer, which may be a refusal. The request is repeated through a lost node or an election, so it
  /// must do no harm twice. Throws `Error` if no answer comes.
  [[nodiscard]] nlohmann::json request(const std::string& subject, ByteView body);
  /// Sends an empty message, with no promise that it arrives.
  void notify(const std::string& subject);
  /// The most that one message may carry.
  [[nodiscard]] std::size_t max_payload();

  void interrupt() noexcept;

 private:
  using Handle = std::unique_ptr<natsConnection, decltype(&natsConnection_Destroy)>;

  [[nodiscard]] Handle dial();
  void connect();
  void drain(std::int64_t waited_ms);
  void disconnect() noexcept;
  void learn_servers();

  std::set<std::string> servers_;
  std::string host_name_;
  /// What a slow link was seen to add to a request.
  std::int64_t crossing_ms_ = 0;
  std::string subject_;
  std::function<void()> on_news_;
  Pause pause_;
  /// Guards changes of `connection_` against `interrupt`.
  std::mutex mutex_;
  Handle connection_{nullptr, natsConnection_Destroy};
  std::thread listener_;
};

}  // namespace aunar::detail
