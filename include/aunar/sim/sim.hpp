#pragma once

#include <aunar/sim/failure.hpp>
#include <aunar/sim/history.hpp>
#include <aunar/sim/subject.hpp>
#include <aunar/sim/world.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace aunar::sim {

/// Any `Subject`, which converts to it, with a name for reports.
class AnySubject {
 public:
  template <Subject S>
  AnySubject(S subject, std::string name = type_name<typename S::State>())
      : name_(std::move(name)), make_world_([held = std::move(subject)]() -> std::unique_ptr<detail::World> {
          return std::make_unique<detail::WorldOf<S>>(held);
        }) {}

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  friend std::optional<Failure> find_failure(const AnySubject& subject, const Options& options);
  friend std::optional<Failure> replay(const AnySubject& subject, const History& history);

  std::string name_;
  std::function<std::unique_ptr<detail::World>()> make_world_;
};

/// Plays random histories until one breaks a law, and returns that one shrunk. The result depends only on the
/// arguments. Throws `Error` (invalid_input) if an option is out of range.
[[nodiscard]] std::optional<Failure> find_failure(const AnySubject& subject, const Options& options = {});

/// The same, for a test in any framework: throws `Error` (diverged) with the failure's text.
void verify(const AnySubject& subject, const Options& options = {});

/// Plays one history exactly as it is. Throws `Error` (invalid_input) if it has too few replicas, or passes a limit.
[[nodiscard]] std::optional<Failure> replay(const AnySubject& subject, const History& history);

}  // namespace aunar::sim
