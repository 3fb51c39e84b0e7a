// The requests and bytes of a sync through each kind of mailbox.

#include <aunar/net/link.hpp>

#include "bench.hpp"
#include "services.hpp"

#include <nlohmann/json.hpp>

#include <random>

namespace aunar::bench {
namespace {

class CountingMailbox final : public Mailbox {
 public:
  explicit CountingMailbox(std::string_view target) : inner_(open_mailbox(target)) {}

  [[nodiscard]] MailboxTraits traits() const override { return inner_->traits(); }
  std::vector<Blob> list() override { return counted().list(); }
  std::optional<Bytes> get(const Blob& blob) override { return counted().get(blob); }
  Blob put(const std::string& name, ByteView content) override { return counted().put(name, content); }
  void remove(const Blob& blob) override { counted().remove(blob); }

  double requests = 0;

 private:
  Mailbox& counted() {
    ++requests;
    return *inner_;
  }

  std::unique_ptr<Mailbox> inner_;
};

void measure_mailbox(const Services& services, const std::string& kind, const std::string& target) {
  const auto mailbox = std::make_shared<CountingMailbox>(target);
  const LinkOptions options{.mailbox = {.grace = std::chrono::seconds(0)}};
  const Store writer = Store::open(services.new_path()), reader = Store::open(services.new_path());
  check(connect(reader, target).wait(std::chrono::minutes(1)), "the mailbox answers");

  const auto sync = [&](const Store& store) {
    const LinkStatus status = sync_once(store, mailbox, options);
    return static_cast<double>(status.sent_bytes + status.received_bytes);
  };
  const auto report_sync = [&](const std::string& name, const Store& store, Target bytes = {}) {
    mailbox->requests = 0;
    report(kind + "_" + name + "_bytes", sync(store), bytes);
    report(kind + "_" + name + "_requests", mailbox->requests);
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same input.
  const auto edit = [&](Transaction& tx, std::uint64_t key) { tx.set("/key" + std::to_string(key), random()); };
  constexpr std::uint64_t keys = 100'000;
  const auto edit_one = [&](const Store& store) {
    store.document().change([&](Transaction& tx) { edit(tx, random() % keys); });
  };

  writer.document().change([&](Transaction& tx) {
    for (std::uint64_t key = 0; key < keys; ++key) edit(tx, key);
  });
  report_sync("first", writer);
  sync(reader);
  report_sync("idle", writer, at_most(0));
  edit_one(writer);
  report_sync("send_edit", writer);
  report_sync("receive_edit", reader);

  constexpr int syncs = 150;
  double bytes = 0;
  mailbox->requests = 0;
  for (int turn = 0; turn < syncs; ++turn) {
    const Store& store = turn % 2 == 0 ? writer : reader;
    edit_one(store);
    bytes += sync(store);
  }
  report(kind + "_mean_of_150_bytes", bytes / syncs);
  report(kind + "_mean_of_150_requests", mailbox->requests / syncs);

  const std::vector<Blob> blobs = mailbox->list();
  double stored = 0;
  for (const Blob& blob : blobs) stored += static_cast<double>(blob.size);
  report(kind + "_left_blobs", static_cast<double>(blobs.size()), at_most(64));
  report(kind + "_left_to_state_ratio", stored / static_cast<double>(reader.bundle().encode().size()), at_most(4));

  const Store newcomer = Store::open(services.new_path());
  sync(newcomer);
  check(newcomer.document().digest() == reader.document().digest(), "a new store gets every edit");
}

void run_mailbox() {
  Services services;
  const std::string folder = services.new_path();
  std::filesystem::create_directory(folder);
  measure_mailbox(services, "folder", folder);
  measure_mailbox(services, "nats", services.start_nats(1));
  measure_mailbox(services, "s3", services.start_minio());
}

const Workload mailbox_workload{"mailbox", run_mailbox};

}  // namespace
}  // namespace aunar::bench
