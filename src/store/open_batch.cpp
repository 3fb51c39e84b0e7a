#include <aunar/store/open_batch.hpp>

#include "store/live/open_document.hpp"

namespace aunar::detail {

struct OpenBatch::Held {
  explicit Held(const Store& store)
      : open(StoreAccess::open(store)), engine(open->flushed()), scope(engine->session(), Intent::write) {}

  std::shared_ptr<OpenStore> open;
  std::shared_ptr<Engine> engine;
  Session::Scope scope;
};

OpenBatch::OpenBatch(const Store& store) : held_(std::make_unique<Held>(store)) {}
OpenBatch::~OpenBatch() = default;

void OpenBatch::commit() { held_->scope.commit(); }

}  // namespace aunar::detail
