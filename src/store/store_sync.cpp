#include <aunar/store/store.hpp>

namespace aunar {

StoreSync Store::sync(Store& other, const Selection& selection) {
  const Summary ours = summary(selection);
  const Summary theirs = other.summary(selection);
  const Bundle sent = bundle(theirs, selection);
  const Bundle received = other.bundle(ours, selection);
  other.merge(sent);
  return {.sent_bytes = ours.encode().size() + sent.encode().size(),
          .received_bytes = theirs.encode().size() + received.encode().size(),
          .changed = merge(received)};
}

}  // namespace aunar
