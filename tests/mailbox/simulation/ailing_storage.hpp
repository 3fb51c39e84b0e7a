#pragma once

#include <aunar/sync/storage.hpp>

#include <map>
#include <string>

namespace aunar::sim::detail {

/// Another storage, in which some documents are damaged.
class AilingStorage final : public Storage {
 public:
  enum class Damage {
    content,  ///< It can be neither given nor merged into.
    version,  ///< Nor can its version be read.
    midway,   ///< A merge into it finds that out too late, and spoils the write.
  };

  explicit AilingStorage(Storage& inner) : inner_(inner) {}

  void read(FunctionRef<void()> work) override { inner_.read(work); }
  void write(FunctionRef<void()> work) override {
    spoiled_ = false;
    inner_.write([&] {
      work();
      if (spoiled_) throw Error(ErrorCode::io, "a part of the write had failed");
    });
  }
  Summary summary(const Selection& selection) override {
    Summary summary = inner_.summary(selection);
    for (auto& [document, version] : summary.versions) {
      if (has(document, Damage::version)) version.clear();
    }
    return summary;
  }
  std::optional<Bytes> difference(std::string_view document, ByteView known) override {
    return sound(document).difference(document, known);
  }
  Digest digest(std::string_view document) override { return sound(document).digest(document); }
  Bytes join(std::span<const Bytes> deltas) override { return inner_.join(deltas); }
  bool merge(std::string_view document, ByteView delta, Incarnation origin, const Limits& limits) override {
    spoiled_ = spoiled_ || has(document, Damage::midway);
    return sound(document).merge(document, delta, origin, limits);
  }
  LogExtent extent() override { return inner_.extent(); }
  std::vector<LogEntry> entries(std::uint64_t after, std::size_t bytes) override {
    return inner_.entries(after, bytes);
  }
  std::uint64_t last_eviction(const Selection& selection) override { return inner_.last_eviction(selection); }
  std::optional<std::uint64_t> ack(AckKey key) override { return inner_.ack(key); }
  void set_ack(AckKey key, std::uint64_t position) override { inner_.set_ack(key, position); }

  std::map<std::string, Damage, std::less<>> damaged;

 private:
  [[nodiscard]] bool has(std::string_view document, Damage damage) const {
    const auto found = damaged.find(document);
    return found != damaged.end() && found->second == damage;
  }
  Storage& sound(std::string_view document) {
    if (damaged.contains(document)) throw StorageDamage("the disk has rotted");
    return inner_;
  }

  Storage& inner_;
  bool spoiled_ = false;
};

}  // namespace aunar::sim::detail
