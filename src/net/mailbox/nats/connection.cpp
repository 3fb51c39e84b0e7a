#include "net/mailbox/nats/connection.hpp"

#include "net/mailbox/targets.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <future>
#include <vector>

namespace aunar::detail {
namespace {

// An election takes 4 to 6 seconds, and a split vote as long again.
constexpr std::chrono::seconds nats_patience{25};
constexpr std::chrono::milliseconds nats_pause{200};
// A request that went to a dead leader is never answered, so the first wait is short.
constexpr std::int64_t answer_wait_ms = 1500;
// For each server, of which libnats gives each 2 seconds to accept and 2 more to answer.
constexpr std::chrono::seconds dial_wait{4};
constexpr std::int64_t ping_interval_ms = 5000;
constexpr std::int64_t write_wait_ms = 20'000;

using NatsOptions = std::unique_ptr<natsOptions, decltype(&natsOptions_Destroy)>;
using NatsMessage = std::unique_ptr<natsMsg, decltype(&natsMsg_Destroy)>;

/// The host of the only one of these URLs, unless it is an address.
std::string sole_host_name(const std::set<std::string>& servers) {
  if (servers.size() != 1) return "";
  const std::string place = servers.begin()->substr(std::string_view("nats://").size());
  const std::string host = place.substr(0, place.rfind(':'));
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string::npos ? "" : host;
}

NatsOptions options_for(const std::set<std::string>& servers, const std::string& host_name) {
  natsOptions* options = nullptr;
  if (natsOptions_Create(&options) != NATS_OK) throw std::bad_alloc();
  NatsOptions owner(options, natsOptions_Destroy);
  std::vector<const char*> urls;
  urls.reserve(servers.size());
  for (const std::string& server : servers) urls.push_back(server.c_str());
  natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size()));
  natsOptions_SetName(options, "aunar");
  // `request` reconnects instead, so a dropped connection fails what is waiting on it at once.
  natsOptions_SetAllowReconnect(options, false);
  natsOptions_SetPingInterval(options, ping_interval_ms);
  natsOptions_SetWriteDeadline(options, write_wait_ms);
  natsOptions_SetSendAsap(options, true);
  natsOptions_SetNoEcho(options, true);
  // The default handler prints.
  natsOptions_SetErrorHandler(options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);

  if (const std::string user = setting("NATS_USER"); !user.empty()) {
    natsOptions_SetUserInfo(options, user.c_str(), setting("NATS_PASSWORD").c_str());
  }
  if (const std::string token = setting("NATS_TOKEN"); !token.empty()) natsOptions_SetToken(options, token.c_str());
  if (const std::string file = setting("NATS_CREDS"); !file.empty()) {
    if (!std::ifstream(file)) throw Error(ErrorCode::denied, "cannot read " + file + ", which NATS_CREDS names");
    natsOptions_SetUserCredentialsFromFiles(options, file.c_str(), nullptr);
  }
  if (const std::string file = setting("NATS_CA"); !file.empty()) {
    natsOptions_SetSecure(options, true);
    // Nodes tell of each other by address, which their certificates seldom hold.
    if (!host_name.empty()) natsOptions_SetExpectedHostname(options, host_name.c_str());
    if (natsOptions_LoadCATrustedCertificates(options, file.c_str()) != NATS_OK) {
      throw Error(ErrorCode::denied, "cannot read certificates from " + file + ", which NATS_CA names");
    }
  }
  return owner;
}

[[noreturn]] void throw_unconnected(natsStatus status, const std::string& server) {
  switch (status) {
    case NATS_CONNECTION_AUTH_FAILED:
      throw Error(ErrorCode::denied, "NATS at " + server +
                                         " refused the credentials: check NATS_USER and NATS_PASSWORD, NATS_TOKEN "
                                         "or NATS_CREDS");
    case NATS_SSL_ERROR:
    case NATS_SECURE_CONNECTION_REQUIRED:
      throw Error(ErrorCode::denied, "the certificate of " + server + " is not trusted: name its CA in NATS_CA");
    case NATS_SECURE_CONNECTION_WANTED:
      throw Error(ErrorCode::denied, "NATS_CA is set, but " + server + " does not offer TLS");
    default:
      throw Error(ErrorCode::io, "cannot reach NATS at " + server + ": " + natsStatus_GetText(status));
  }
}

/// Whether an answer only says that the cluster is between leaders.
bool is_leaderless(const nlohmann::json& answer) {
  // With no leader, any node describes a stream from its own copy, which may be stale.
  if (answer.contains("cluster") && answer.value("/cluster/leader"_json_pointer, "").empty()) return true;
  const int code = answer.value("/error/err_code"_json_pointer, 0);
  return code == JSClusterNotAvailErr || code == JSClusterNotLeaderErr || code == JSClusterNoPeersErr ||
         code == JSStreamOfflineErr;
}

}  // namespace

NatsConnection::NatsConnection(std::set<std::string> servers)
    : servers_(std::move(servers)), host_name_(sole_host_name(servers_)) {}

void NatsConnection::listen(std::string subject, std::function<void()> on_news) {
  subject_ = std::move(subject);
  on_news_ = std::move(on_news);
}

nlohmann::json NatsConnection::request(const std::string& subject, ByteView body) {
  const auto deadline = std::chrono::steady_clock::now() + nats_patience;
  for (std::int64_t wait_ms = answer_wait_ms;;) {
    connect();
    natsMsg* reply = nullptr;
    const natsStatus status = natsConnection_Request(&reply, connection_.get(), subject.c_str(), body.data(),
                                                     static_cast<int>(body.size()), wait_ms + crossing_ms_);
    const NatsMessage owner(reply, natsMsg_Destroy);
    std::string cause = natsStatus_GetText(status);
    std::string advice = "is nats-server running with -js, and are most of its nodes up?";
    if (status == NATS_OK) {
      const std::string_view text(natsMsg_GetData(reply), static_cast<std::size_t>(natsMsg_GetDataLength(reply)));
      nlohmann::json answer = nlohmann::json::parse(text, nullptr, false);
      if (!answer.is_object()) throw Error(ErrorCode::io, "something other than JetStream answered on " + subject);
      if (!is_leaderless(answer)) return answer;
      cause = answer.value("/error/description"_json_pointer, "the bucket has no leader");
      if (answer.value("/error/err_code"_json_pointer, 0) == JSClusterNoPeersErr) {
        advice = "too few nodes have room for the bucket: add some, or lower ?replicas=";
      }
    } else if (const char* last = nullptr;
               natsConnection_GetLastError(connection_.get(), &last) == NATS_NOT_PERMITTED) {
      const std::string refusal = last;
      disconnect();  // The connection would report that error for ever.
      throw Error(ErrorCode::denied, "with these credentials the bucket is read-only or closed (" + refusal + ")");
    }
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(ErrorCode::io, "JetStream does not answer (" + cause.append("): ").append(advice));
    }
    if (status == NATS_TIMEOUT) {
      drain(wait_ms);
      wait_ms += answer_wait_ms / 2;
    }
    pause_.about(nats_pause);
  }
}

/// On a slow link, a request that timed out or its answer is still on its way, and a repeat would queue behind it.
void NatsConnection::drain(std::int64_t waited_ms) {
  const auto start = std::chrono::steady_clock::now();
  if (natsConnection_FlushTimeout(connection_.get(), write_wait_ms) != NATS_OK) return;
  const auto took = std::chrono::steady_clock::now() - start;
  if (took > nats_pause) crossing_ms_ += waited_ms + (took / std::chrono::milliseconds(1));
}

void NatsConnection::notify(const std::string& subject) {
  if (connection_) natsConnection_Publish(connection_.get(), subject.c_str(), nullptr, 0);
}

std::size_t NatsConnection::max_payload() {
  connect();
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(connection_.get()));
}

void NatsConnection::interrupt() noexcept {
  pause_.interrupt();
  const std::scoped_lock lock(mutex_);
  if (connection_) natsConnection_Close(connection_.get());
}

/// libnats has no timeout for a TLS handshake, so that is left to a thread which nobody waits for.
NatsConnection::Handle NatsConnection::dial() {
  std::packaged_task task([options = options_for(servers_, host_name_), server = *servers_.begin()] {
    natsConnection* connection = nullptr;
    const natsStatus status = natsConnection_Connect(&connection, options.get());
    if (status != NATS_OK) throw_unconnected(status, server);
    return Handle(connection, natsConnection_Destroy);
  });
  std::future<Handle> made = task.get_future();
  std::thread(std::move(task)).detach();
  const auto deadline = std::chrono::steady_clock::now() + (servers_.size() + 1) * dial_wait;
  while (made.wait_for(nats_pause) != std::future_status::ready) {
    pause_.about({});
    if (std::chrono::steady_clock::now() > deadline) throw_unconnected(NATS_TIMEOUT, *servers_.begin());
  }
  return made.get();
}

void NatsConnection::connect() {
  if (connection_ && !natsConnection_IsClosed(connection_.get())) return;
  if (connection_) learn_servers();
  disconnect();
  pause_.about({});
  Handle made = dial();
  natsConnection* const connection = made.get();
  {
    const std::scoped_lock lock(mutex_);
    connection_ = std::move(made);
  }
  natsSubscription* subscription = nullptr;
  if (!on_news_ || natsConnection_SubscribeSync(&subscription, connection, subject_.c_str()) != NATS_OK) return;
  listener_ = std::thread([this, subscription] {
    constexpr std::int64_t an_hour_ms = 3'600'000;
    for (natsStatus next = NATS_OK; next == NATS_OK || next == NATS_TIMEOUT || next == NATS_SLOW_CONSUMER;) {
      natsMsg* message = nullptr;
      next = natsSubscription_NextMsg(&message, subscription, an_hour_ms);
      natsMsg_Destroy(message);
      if (!pause_.interrupted()) on_news_();
    }
    natsSubscription_Destroy(subscription);
  });
}

void NatsConnection::disconnect() noexcept {
  if (connection_) natsConnection_Close(connection_.get());
  if (listener_.joinable()) listener_.join();
  const std::scoped_lock lock(mutex_);
  connection_.reset();
}

void NatsConnection::learn_servers() {
  char** urls = nullptr;
  int count = 0;
  if (natsConnection_GetDiscoveredServers(connection_.get(), &urls, &count) != NATS_OK) return;
  for (char* url : std::span(urls, static_cast<std::size_t>(count))) {
    servers_.emplace(url);
    std::free(url);
  }
  std::free(static_cast<void*>(urls));
}

}  // namespace aunar::detail
