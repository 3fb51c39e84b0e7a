#include "net/link/following.hpp"

#include "store/file/checksum.hpp"
#include "store/file/records.hpp"
#include "store/live/open_document.hpp"
#include "sync/peer/wire.hpp"

namespace aunar::detail {
namespace {

Bytes encode_names(const NameSet& documents) {
  if (documents == NameSet()) return {};
  ByteWriter out;
  out.byte(documents.prefix ? 1 : 0);
  if (documents.prefix) out.string(*documents.prefix);
  for (const std::string& name : documents.names) out.string(name);
  return std::move(out).take();
}

NameSet decode_names(ByteView bytes) {
  NameSet documents;
  ByteReader in(bytes);
  if (!in.done() && in.byte() != 0) documents.prefix = in.string();
  while (!in.done()) documents.insert(std::string(in.string()));
  return documents;
}

}  // namespace

Following::Following(Store store, Selection selection, std::string_view target)
    : store_(std::move(store)),
      // By its hash, since a target may hold a secret.
      key_("aunar.follows " + std::to_string(checksum(as_bytes(target)))),
      selection_(std::move(selection)),
      selected_(NameSet::of(selection_)) {}

void Following::locked(FunctionRef<void()> work) const { StoreAccess::open(store_)->engine->session().locked(work); }

NameSet Following::unsent_among(const NameSet& documents) const {
  NameSet unsent;
  for (const Selection& part : documents.selections()) {
    for (const std::string& name : store_.unsent(part)) unsent.insert(name);
  }
  return unsent;
}

void Following::save(const NameSet& selected, const NameSet& owed, bool has_changed) {
  if (StoreAccess::open(store_)->engine->file().read_only()) return;
  NameSet remembered = has_changed ? selected : NameSet();
  for (const std::string& name : owed.names) remembered.insert(name);
  store_.set_record(key_, encode_names(remembered));
}

void Following::resume() {
  Engine& engine = *StoreAccess::open(store_)->engine;
  locked([&] {
    if (resumed_) return;
    Bytes record;
    engine.session().transact(Intent::read, [&] { record = peek_record(engine.file(), key_); });
    if (!record.empty()) {
      owed_ = unsent_among(decode_names(record));
      save(selected_, owed_, false);
    }
    resumed_ = true;
  });
}

void Following::select(Selection selection) {
  store_.flush();
  resume();
  locked([&] {
    NameSet selected = NameSet::of(selection);
    NameSet owed = unsent_among(selected_.beyond(selected));
    owed.names.insert(owed_.names.begin(), owed_.names.end());
    owed = owed.beyond(selected);
    save(selected, owed, true);
    selection_ = std::move(selection);
    selected_ = std::move(selected);
    owed_ = std::move(owed);
    has_changed_ = true;
  });
}

bool Following::drop_sent() {
  bool any = false;
  locked([&] {
    NameSet owed = unsent_among(owed_);
    any = owed != owed_;
    if (!any) return;
    save(selected_, owed, has_changed_);
    owed_ = std::move(owed);
  });
  return any;
}

bool Following::is_selected(std::string_view document) const {
  bool found = false;
  locked([&] { found = selected_.contains(document); });
  return found;
}

Following::Documents Following::documents() const {
  Documents now;
  locked([&] {
    now.selection = selection_;
    for (auto name = owed_.names.begin(); name != owed_.names.end() && now.also.size() < wire::max_selected_names;
         ++name) {
      if (!selected_.contains(*name)) now.also.push_back(*name);
    }
  });
  return now;
}

}  // namespace aunar::detail
