#include "batch.hpp"

namespace aunar::bindings {
namespace {

/// The batch of one `with` block, which is open from when this is made.
class Batch {
 public:
  explicit Batch(const OpenStore& store) : open_(store.use(SharedBatch::begin)) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    const Waiting waiting(open_ != nullptr);
    open_.reset();
  }

  void end(bool commits) {
    if (!open_) refuse_closed("batch");
    if (!open_->is_this_threads()) throw Error(ErrorCode::misuse, "a batch must end on the thread that began it");
    const Waiting waiting(true);
    const std::shared_ptr<SharedBatch> open = std::move(open_);
    if (!commits) return;
    if (open.use_count() > 1)
      throw Error(ErrorCode::misuse, "a batch must end after the blocks inside it, so nothing of this one is kept");
    open->commit();
  }

 private:
  std::shared_ptr<SharedBatch> open_;
};

}  // namespace

void bind_batches(py::module_& module) {
  py::class_<Batch>(module, "Batch").def(py::init<const OpenStore&>()).def("end", &Batch::end);
}

}  // namespace aunar::bindings
