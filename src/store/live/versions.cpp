#include "store/live/versions.hpp"

#include <aunar/sync/storage.hpp>

namespace aunar::detail {
namespace {

// Reading this many takes about a millisecond.
constexpr std::size_t documents_at_once = 128;

}  // namespace

bool add_versions(Engine& engine, const Selection& selection, Summary& summary, std::vector<std::string>* unsent) {
  auto& versions = summary.versions;
  std::vector<std::pair<Bytes*, EncodedDocument>> to_decode;
  std::size_t count = 0;
  engine.session().transact(Intent::read, [&] {
    const std::string last = versions.empty() ? "" : versions.rbegin()->first;
    for (const Head& head : engine.catalogue().list(selection, last, documents_at_once, true)) {
      ++count;
      Bytes& version = versions.emplace_hint(versions.end(), head.name, Bytes())->second;
      if (head.id == 0) continue;
      try {
        if (unsent != nullptr && !engine.sent_marks().is_sent(head)) unsent->push_back(head.name);
        if (const Document* document = engine.loaded(head)) {
          version = document->version().encode();
        } else {
          to_decode.emplace_back(&version, engine.archive().read(head, false));
        }
      } catch (const StorageDamage&) {  // NOLINT(bugprone-empty-catch): whoever reads the document is told.
      }
    }
  });
  for (const auto& [version, encoded] : to_decode) {
    try {
      *version = encoded.version().encode();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): likewise, if it is of a newer format.
    }
  }
  return count == documents_at_once;
}

}  // namespace aunar::detail
