#pragma once

#include <mutex>

#include "boundary.hpp"
#include "common/links.hpp"
#include "common/options.hpp"

namespace aunar::bindings {

/// A store's `on_deleted`, which C sets after it is open, since its options are text.
class DeletionListener {
 public:
  using Call = void (*)(const char* name, const char* had, void* context);

  void set(Call call, void* context) {
    const std::scoped_lock lock(mutex_);
    call_ = call;
    context_ = context;
  }

  void tell(const std::string& name, const Json& had) {
    const InUserCode mark;
    const std::scoped_lock lock(mutex_);
    if (call_ != nullptr) call_(name.c_str(), dump(had).c_str(), context_);
  }

 private:
  /// It is held throughout a call, which may itself `set`.
  std::recursive_mutex mutex_;
  Call call_ = nullptr;
  void* context_ = nullptr;
};

struct ListenedStore : Store {
  std::shared_ptr<DeletionListener> on_deleted;
};

inline Registry<ListenedStore>& stores() { return registry<ListenedStore>("store"); }

/// These take NULL for none.
inline Json options_in(const char* text) { return text == nullptr ? Json::object() : json_of(text); }
inline Selection selected_by(const char* text) { return selection_of(options_in(text)); }
inline std::string_view text_or_none(const char* text) { return text == nullptr ? "" : text; }

}  // namespace aunar::bindings
