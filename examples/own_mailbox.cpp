// Syncs two stores, encrypted, through a mailbox of one's own. A real one would call some storage service.

#include <aunar/net/link.hpp>

#include <nlohmann/json.hpp>

#include <iostream>
#include <map>

namespace {

class Drawer final : public aunar::Mailbox {
 public:
  [[nodiscard]] aunar::MailboxTraits traits() const override { return {.address = "drawer"}; }

  std::vector<aunar::Blob> list() override {
    std::vector<aunar::Blob> listing;
    listing.reserve(blobs_.size());
    for (const auto& [name, content] : blobs_) listing.push_back({name, content.size()});
    return listing;
  }
  std::optional<aunar::Bytes> get(const aunar::Blob& blob) override {
    if (!blobs_.contains(blob.name)) return std::nullopt;
    return blobs_.at(blob.name);
  }
  aunar::Blob put(const std::string& name, aunar::ByteView content) override {
    blobs_[name].assign(content.begin(), content.end());
    return {name, content.size()};
  }
  void remove(const aunar::Blob& blob) override { blobs_.erase(blob.name); }

 private:
  std::map<std::string, aunar::Bytes> blobs_;
};

bool color_arrives(const std::filesystem::path& folder) {
  const auto phone = aunar::Store::open(folder / "phone.db");
  const auto laptop = aunar::Store::open(folder / "laptop.db");
  phone.document().change([](aunar::Transaction& tx) { tx.set("/color", "red"); });

  const aunar::LinkOptions options{.mailbox = {.key = aunar::Key::generate()}};
  const auto drawer = std::make_shared<Drawer>();
  aunar::sync_once(phone, drawer, options);
  aunar::Link link = aunar::connect(laptop, drawer, options);  // Syncs until it is destroyed.
  if (!link.wait(std::chrono::minutes(1))) return false;

  const aunar::Json color = laptop.document().to_json("/color", aunar::OnConflict::fail);
  std::cout << "the laptop reads " << color << '\n';
  return color == "red";
}

}  // namespace

int main() {
  const auto folder = std::filesystem::temp_directory_path() / ("aunar-" + std::to_string(aunar::random_writer()));
  std::filesystem::create_directory(folder);
  const bool arrived = color_arrives(folder);
  std::filesystem::remove_all(folder);
  return arrived ? 0 : 1;
}
