#pragma once

#include <aunar/store/store.hpp>

#include <memory>

namespace aunar::detail {

/// `Store::batch` in steps, for a language whose blocks are not functions. It keeps the file open. It must end on the
/// thread that began it, and after every transaction and batch that began in it. With no `commit`, nothing is kept.
class OpenBatch {
 public:
  explicit OpenBatch(const Store& store);
  OpenBatch(const OpenBatch&) = delete;
  OpenBatch& operator=(const OpenBatch&) = delete;
  /// Calls the listeners.
  ~OpenBatch();

  void commit();

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

}  // namespace aunar::detail
