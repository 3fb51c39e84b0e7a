// Overwrite and typing through C: Aunar's API, and Yrs's, which is loaded from the file that AUNAR_BENCH_YFFI names.

#include <aunar/aunar.h>
#include <aunar/sim/random.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <map>

#include "bench.hpp"
#include "traces/trace.hpp"

namespace aunar::bench {
namespace {

class Ours {
 public:
  Ours() {
    ok(aunar_document_new(&document_));
    ok(aunar_document_handle(document_, "", &map_));
    ok(aunar_document_handle(document_, "/text", &text_));
  }

  void set(const std::string& key, const std::string& value) {
    change(
        [&](aunar_transaction tx) { ok(aunar_handle_set_string(map_, tx, key.c_str(), value.data(), value.size())); });
  }
  void type(const traces::Step& step) {
    change([&](aunar_transaction tx) {
      for (const auto& [at, deleted, text] : step.patches)
        ok(aunar_handle_splice(text_, tx, at, deleted, text.data(), text.size()));
    });
  }
  std::string get(const std::string& key) {
    aunar_buffer bytes{};
    ok(aunar_get_bytes(document_, ("/" + key).c_str(), &bytes));
    return bytes.data;
  }
  std::string text() { return get("text"); }
  std::size_t saved_size() {
    aunar_buffer state{};
    ok(aunar_save(document_, &state));
    return state.size;
  }

 private:
  static void ok(aunar_status status) { check(status == AUNAR_OK, "the call succeeds"); }
  template <class Edit>
  void change(Edit edit) {
    const auto run = [](aunar_transaction tx, void* context) {
      (*static_cast<Edit*>(context))(tx);
      return AUNAR_OK;
    };
    ok(aunar_change(document_, run, &edit, nullptr));
  }

  aunar_document document_{};
  aunar_handle map_{};
  aunar_handle text_{};
};

/// The crate has no header, so its functions are declared here.
class Yffi {
 public:
  void set(const std::string& key, const std::string& value) {
    void* const tx = begin_(document_, 0, nullptr);
    const Input input = string_input_(value.c_str());
    map_insert_(map_, tx, key.c_str(), &input);
    commit_(tx);
  }
  void type(const traces::Step& step) {
    void* const tx = begin_(document_, 0, nullptr);
    for (const auto& [at, deleted, text] : step.patches) {
      if (deleted > 0) text_remove_(text_, tx, at, deleted);
      if (!text.empty()) text_insert_(text_, tx, at, text.c_str(), nullptr);
    }
    commit_(tx);
  }
  std::string get(const std::string& key) {
    return find<char*(void*)>("youtput_read_string")(
        find<void*(void*, void*, const char*)>("ymap_get")(map_, reader(), key.c_str()));
  }
  std::string text() { return find<char*(void*, void*)>("ytext_string")(text_, reader()); }
  std::size_t saved_size() {
    Size size = 0;
    find<char*(void*, const char*, Size, Size*)>("ytransaction_state_diff_v2")(reader(), nullptr, 0, &size);
    return size;
  }

 private:
  using Size = std::uint32_t;
  using Input = std::array<std::uint64_t, 3>;

  template <class Function>
  static Function* find(const char* name) {
    static void* const library =
        ::dlopen(std::getenv("AUNAR_BENCH_YFFI"), RTLD_NOW);  // NOLINT(concurrency-mt-unsafe): one thread.
    void* const function = library != nullptr ? ::dlsym(library, name) : nullptr;
    check(function != nullptr, "Yrs's library has the function");
    return reinterpret_cast<Function*>(function);
  }
  void* reader() { return find<void*(void*)>("ydoc_read_transaction")(document_); }

  void* document_ = find<void*()>("ydoc_new")();
  void* map_ = find<void*(void*, const char*)>("ymap")(document_, "map");
  void* text_ = find<void*(void*, const char*)>("ytext")(document_, "text");
  void* (*begin_)(void*, Size, const char*) = find<void*(void*, Size, const char*)>("ydoc_write_transaction");
  void (*commit_)(void*) = find<void(void*)>("ytransaction_commit");
  Input (*string_input_)(const char*) = find<Input(const char*)>("yinput_string");
  void (*map_insert_)(void*, void*, const char*,
                      const Input*) = find<void(void*, void*, const char*, const Input*)>("ymap_insert");
  void (*text_remove_)(void*, void*, Size, Size) = find<void(void*, void*, Size, Size)>("ytext_remove_range");
  void (*text_insert_)(void*, void*, Size, const char*,
                       const Input*) = find<void(void*, void*, Size, const char*, const Input*)>("ytext_insert");
};

template <class System>
void overwrite() {
  std::vector<std::string> keys(1000);
  for (std::size_t key = 0; key < keys.size(); ++key) keys[key] = "key" + std::to_string(key);
  sim::Random random(1);
  std::vector<std::pair<std::size_t, std::string>> writes(200'000 * scale());
  for (std::size_t write = 0; write < writes.size(); ++write)
    writes[write] = {random.below(keys.size()), "value-" + std::to_string(write)};
  System system;
  report("write_seconds", cpu_seconds([&] {
           for (const auto& [key, value] : writes) system.set(keys[key], value);
         }));
  std::map<std::size_t, std::string> last;
  for (const auto& [key, value] : writes) last[key] = value;
  for (const auto& [key, value] : last) check(system.get(keys[key]) == value, "each key has its last value");
  report("saved_bytes", static_cast<double>(system.saved_size()));
}

template <class System>
void typing() {
  const auto trace = traces::read(input());
  if (!trace) skip(traces::absent);
  System system;
  report("write_seconds", cpu_seconds([&] {
           for (const traces::Step& step : trace->steps) system.type(step);
         }));
  check(system.text() == trace->final_text, "the text is the recorded one");
  report("saved_bytes", static_cast<double>(system.saved_size()));
}

const std::array c_workloads{Workload{"aunar-overwrite", overwrite<Ours>}, Workload{"aunar-typing", typing<Ours>},
                             Workload{"yffi-overwrite", overwrite<Yffi>}, Workload{"yffi-typing", typing<Yffi>}};

}  // namespace
}  // namespace aunar::bench
