#include "replica.hpp"

/// Runs the user's edit, and says whether it ended well.
extern "C" bool aunar_run_edit(double transaction);

namespace aunar::bindings {

Delta Replica::change(FunctionRef<Delta(Document&)> mutate) {
  return own_ ? mutate(*own_) : store_->commit(name_, mutate);
}

void Replica::edit(FunctionRef<void(Transaction&)> edit, UndoStep step) {
  if (own_) return own_->edit(edit, step);
  change([&](Document& document) { return document.change(edit, step); });
}

bool Replica::merge(ByteView delta) {
  return own_ ? own_->merge(Delta::decode(delta)) : store_->merge(name_, delta, 0, {});
}

bool Replica::is_own(Writer writer) const { return store_ && store_->memo(name_).is_own(writer); }

void Replica::lend(Transaction& tx) {
  const std::uint64_t id = registry<Transaction>().add({std::shared_ptr<void>(), &tx});
  lent_ = &tx;
  const bool kept = aunar_run_edit(static_cast<double>(id));
  lent_ = nullptr;
  registry<Transaction>().close(id);
  if (!kept) throw Abandoned();
}

void Replica::join(FunctionRef<void(Transaction&)> edit) {
  lent_ != nullptr ? edit(*lent_) : this->edit(edit, UndoStep::separate);
}

}  // namespace aunar::bindings
