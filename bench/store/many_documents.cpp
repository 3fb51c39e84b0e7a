// 10,000 small documents in one store. Times are the processor's, so the disk's syncs do not hide how they grow.

#include <aunar/store/store.hpp>

#include "documents.hpp"
#include "growth.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

void keep_documents(std::size_t count, TimeStep time) {
  const Scratch scratch;
  const auto names = numbered("note", count);
  Store store = Store::open(scratch.path / "ours");
  const auto write = [&](const std::string& name, const std::string& title) {
    store.document(name).change([&](Transaction& tx) { tx.set("/title", title); });
  };
  time("write", [&] {
    store.batch([&] {
      for (const auto& name : names) write(name, name);
    });
  });
  time("list", [&] { check(store.documents().size() == count, "every document is listed"); });
  time("open_and_read_each", [&] {
    for (const auto& name : names) {
      const Store reopened = Store::open(store.path());
      check(reopened.document(name).to_json("/title", OnConflict::fail) == name, "each has its title");
    }
  });
  Store other = Store::open(scratch.path / "theirs");
  time("first_sync", [&] { store.sync(other); });
  time("commit_one_in_a_hundred", [&] {
    for (std::size_t i = 0; i < count; i += 100) write(names[i], "edited");
  });
  time("sync_again", [&] { store.sync(other); });
  check(other.documents() == store.documents(), "the other store has every document");
  check(other.document(names[0]).to_json("/title", OnConflict::fail) == "edited", "the other store has the edit");
  time("verify", [&] { other.verify(); });
}

void run_many_documents() { at_two_sizes(10'000 * scale(), keep_documents); }

const Workload many_documents_workload{"many-documents", run_many_documents};

}  // namespace
}  // namespace aunar::bench
