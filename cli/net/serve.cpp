#include "commands.hpp"
#include "files.hpp"
#include "net/link_flags.hpp"
#include "platform/descriptors.hpp"
#include "platform/interrupt.hpp"
#include "stores.hpp"
#include "terminal.hpp"

#include <aunar/net/server.hpp>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace aunar::cli {
namespace {

void read_address(const std::string& address, ServerOptions& options) {
  const std::size_t colon = address.rfind(':');
  const char* const end = address.data() + address.size();
  if (colon != std::string::npos && colon != 0) {
    const auto read = std::from_chars(address.data() + colon + 1, end, options.port);
    const std::string host = address.substr(0, colon);
    options.host = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
    if (read.ec == std::errc() && read.ptr == end) return;
  }
  throw UsageError("--listen takes HOST:PORT, such as 127.0.0.1:7878, [::1]:7878 or 0.0.0.0:443");
}

/// No message quotes the file, since any word of it may be a secret.
std::vector<AccessToken> read_tokens(const std::string& path, const Limits& limits) {
  std::string text = read_file(path, limits);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    throw Error(ErrorCode::invalid_input, input_name(path) + " is not UTF-8 text");
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r') text[at] = text[at + 1] == '\n' ? ' ' : '\n';
  }
  std::vector<AccessToken> tokens;
  std::istringstream lines(text);
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line);
    AccessToken token;
    std::string access;
    if (!(words >> token.secret) || token.secret.starts_with('#')) continue;
    words >> access;
    // It comes before the access, since the prefix is all the rest of the line.
    if (constexpr std::string_view key = "user="; access.starts_with(key) && access != key) {
      token.user = std::exchange(access, {}).substr(key.size());
      words >> access;
    }
    words >> std::ws;
    std::getline(words, token.grant.prefix);
    token.grant.prefix.erase(token.grant.prefix.find_last_not_of(" \t") + 1);
    token.grant.write = access == "write";
    const bool plain = std::ranges::all_of(token.secret, [](char letter) { return letter > ' ' && letter <= '~'; });
    if (!plain || (!token.grant.write && access != "read")) {
      throw Error(ErrorCode::invalid_input,
                  input_name(path) + ", line " + std::to_string(number) +
                      ": a line is an ASCII token, then perhaps user=NAME, then read or write, then perhaps a prefix");
    }
    tokens.push_back(std::move(token));
  }
  // Else a file that was emptied by mistake would open the server to everyone.
  if (tokens.empty()) throw Error(ErrorCode::invalid_input, input_name(path) + " holds no token");
  return tokens;
}

ServerOptions server_options(const Arguments& arguments) {
  if (arguments.has("--tls-cert") != arguments.has("--tls-key")) throw UsageError("give both --tls-cert and --tls-key");
  ServerOptions options;
  read_address(arguments.text("--listen", "127.0.0.1:7878"), options);
  if (arguments.has("--tokens")) options.tokens = read_tokens(arguments.text("--tokens"), arguments.limits());
  if (std::string token = token_in("AUNAR_TOKEN"); !token.empty()) options.tokens.push_back({std::move(token)});
  options.origins = arguments.all("--origin");
  options.tls_certificate_file = arguments.text("--tls-cert");
  options.tls_key_file = arguments.text("--tls-key");
  options.peers = arguments.all("--peer");
  refuse_idle_flags(arguments, options.peers);
  for (const std::string& peer : options.peers) {
    if (target_kind(peer) == TargetKind::store) std::ignore = open_store(arguments, peer, OpenMode::existing);
  }
  options.peer_options = link_options(arguments);
  options.peer_options.on_warning = nullptr;
  if (std::string token = token_in("AUNAR_PEER_TOKEN"); !token.empty()) options.peer_options.token = std::move(token);
  options.timeout = options.peer_options.timeout;
  options.idle = seconds_in(arguments, "--idle", options.idle);
  options.max_clients = arguments.natural("--max-clients", options.max_clients);
  options.limits = arguments.limits();
  options.on_log = [](const std::string& line) { note(line); };
  return options;
}

void run_serve(const Arguments& arguments) {
  ServerOptions options = server_options(arguments);
  detail::allow_many_sockets();
  const detail::Interrupt interrupt;
  // A server's log is kept, and must not keep what was deleted.
  const Server server(open_store(arguments, arguments.text("STORE"), OpenMode::existing, LostEdits::named),
                      std::move(options));
  print("listening on " + server.url() + "\n");
  interrupt.wait();
}

}  // namespace

Command serve_command() {
  Command command{
      .name = "serve",
      .summary = "Sync with every client that connects, until stopped",
      .parameters = {store_parameter,
                     {"[--listen HOST:PORT]", "127.0.0.1:7878 by default; port 0 takes any that is free"},
                     {"[--peer TARGET]...", "keep syncing with this server, store, folder or bucket too"},
                     {"[--tokens FILE]", "lines of: TOKEN [user=NAME] read|write [PREFIX]"},
                     {"[--origin URL]...", "let web pages from here connect; only those on loopback by default"},
                     {"[--tls-cert FILE]", "the certificate chain for wss://, as PEM"},
                     {"[--tls-key FILE]", "its private key, as PEM"},
                     {"[--max-clients N]", "10000 by default"},
                     {"[--idle SECONDS]", "unload a document that is unused this long; 60 by default"}},
      .examples = {"aunar serve notes.db", "aunar serve notes.db --listen 0.0.0.0:7878 --tokens tokens.txt"},
      .run = run_serve,
      .details =
          "AUNAR_TOKEN is a token that may write every document. It is also presented to each --peer,\n"
          "unless AUNAR_PEER_TOKEN is set. Listening beyond loopback needs a token.",
  };
  add_link_parameters(command);
  return command;
}

}  // namespace aunar::cli
