#pragma once

#include <aunar/sync/mailbox.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace aunar::detail {

// None of these touches its target yet. They throw `Error` for a malformed URL or missing credentials.

[[nodiscard]] std::unique_ptr<Mailbox> folder_mailbox(const std::filesystem::path& folder);
/// `location` is `bucket[/prefix]`.
[[nodiscard]] std::unique_ptr<Mailbox> s3_mailbox(std::string_view location);
/// `location` is `host[:port][,host[:port]…]/bucket[?replicas=N]`.
[[nodiscard]] std::unique_ptr<Mailbox> nats_mailbox(std::string_view location);

/// An environment variable, which is empty if it is not set.
[[nodiscard]] std::string setting(const char* name);

}  // namespace aunar::detail
