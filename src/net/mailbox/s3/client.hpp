#pragma once

#include <aunar/codec/bytes.hpp>

#include "net/mailbox/pause.hpp"

#include <curl/curl.h>

#include <map>
#include <memory>
#include <string>

namespace aunar::detail {

struct S3Request {
  std::string method;
  /// Not escaped. It is empty for a request about the bucket.
  std::string key;
  std::map<std::string, std::string> query;
  ByteView body;
  /// How much the answer may hold, beyond what any listing or error needs.
  std::uint64_t expected_size = 0;
};

struct S3Response {
  long status = 0;
  Bytes body;
  std::string etag;
  /// From the body of a refusal.
  std::string error_code, error_message;

  [[nodiscard]] bool ok() const noexcept { return status / 100 == 2; }
};

/// Makes signed requests to one bucket over one kept connection. Its settings are the environment's `AWS_*` variables,
/// and nothing else: it reads no profile and asks no metadata service.
class S3Client {
 public:
  /// Throws `Error` if the credentials are missing or the endpoint is malformed.
  explicit S3Client(const std::string& bucket);

  /// Repeats a request, with backoff, while the network fails or the server is throttling or failing.
  /// Returns the last answer. Throws `Error` if none came.
  [[nodiscard]] S3Response send(const S3Request& request);
  void interrupt() noexcept { pause_.interrupt(); }

  /// Where the bucket is.
  [[nodiscard]] const std::string& url() const noexcept { return url_; }

 private:
  [[nodiscard]] std::string url_of(const S3Request& request) const;
  CURLcode attempt(const S3Request& request, S3Response& response);

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_;
  std::string url_;
  std::string session_token_;
  Pause pause_;
};

/// Undoes the escaping of a key in a listing.
[[nodiscard]] std::string unescape_listed_key(std::string key);

}  // namespace aunar::detail
