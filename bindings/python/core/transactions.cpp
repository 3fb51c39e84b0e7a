#include <thread>

#include "fiber.hpp"
#include "module.hpp"

namespace aunar::bindings {
namespace {

/// One `with` block: its transaction while it is open, and its delta afterwards.
class Block {
 public:
  Block(const OpenDocument& document, UndoStep step)
      : document_(document.share()), waits_(document.waits()), step_(step) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    const Waiting waiting(waits_ && document_);
    document_.reset();
    if (tx_ == nullptr || thread_ != std::this_thread::get_id()) return;
    abandoned_ = true;
    try {
      finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it has changed nothing, and there is nobody to tell.
    }
  }

  void enter() {
    if (!document_) throw Error(ErrorCode::misuse, "a transaction can be entered only once");
    thread_ = std::this_thread::get_id();
    fiber_ = Fiber::lease();
    // The job takes the document, so that it is let go without the GIL.
    std::function<void()> job = [this, document = std::move(document_)] { run(*document); };
    const Waiting waiting(waits_);
    fiber_->start(std::move(job));
    ++InUserCode::depth;
  }

  void exit(bool abandon) {
    std::ignore = tx();
    abandoned_ = abandon;
    const Waiting waiting(waits_);
    finish();
  }

  [[nodiscard]] Transaction& tx() const {
    if (document_) throw Error(ErrorCode::misuse, "a transaction is for a `with` block");
    if (thread_ != std::this_thread::get_id()) throw Error(ErrorCode::misuse, "a transaction belongs to one thread");
    if (tx_ == nullptr) refuse_closed("transaction");
    return *tx_;
  }

  [[nodiscard]] py::bytes delta() const {
    if (!delta_) throw Error(ErrorCode::misuse, "a transaction has a delta only once its block has ended well");
    return python_of(ByteView(delta_->encode()));
  }

 private:
  struct Abandoned {};

  void run(AnyDocument& document) {
    const auto wait_for_block = [&](Transaction& tx) {
      tx_ = &tx;
      fiber_->pause();
      if (abandoned_) throw Abandoned();
    };
    try {
      delta_ = document.use([&](auto& held) { return held.change(wait_for_block, step_); });
    } catch (const Abandoned&) {
      delta_.reset();
    }
  }

  void finish() {
    --InUserCode::depth;
    tx_ = nullptr;
    const Fiber::Lease fiber = std::move(fiber_);
    fiber->resume();
  }

  std::shared_ptr<AnyDocument> document_;
  bool waits_;
  bool abandoned_ = false;
  UndoStep step_;
  std::thread::id thread_;
  Fiber::Lease fiber_;
  Transaction* tx_ = nullptr;
  std::optional<Delta> delta_;
};

void resolve(const Block& block, Text path, const py::object& how) {
  if (py::isinstance<py::str>(how)) return block.tx().resolve(path, named<Rule>(text_of(how)));
  // The function may use the transaction, so it is not called from inside it.
  const Json values = shape_of(block.tx().get(path));
  const Json chosen = values.size() > 1 ? json_of(how(values)) : Json();
  block.tx().resolve(path, [&](const std::vector<Value>& /*values*/) { return chosen; });
}

void set(const Block& block, py::handle where, py::handle value, bool typed) {
  if (!PyUnicode_Check(where.ptr())) {
    if (!py::isinstance<Token>(where)) throw py::type_error("set() takes a path or a token first");
    return block.tx().set(where.cast<const Token&>(), json_of(value), syntax_of(typed));
  }
  if (PyUnicode_Check(value.ptr())) return block.tx().set(text_of(where), std::string_view(text_of(value)));
  block.tx().set(text_of(where), json_of(value), syntax_of(typed));
}

}  // namespace

void bind_transactions(py::module_& module) {
  using namespace py::literals;
  using Tx = const Block&;
  const py::arg path("path");
  const py::arg value("value");
  const py::arg_v typed = "typed"_a = false;
  const py::class_<Token> token(module, "Token");
  const py::kw_only named_only;

  py::class_<Block>(module, "Transaction")
      .def("__enter__",
           [](py::object self) {
             self.cast<Block&>().enter();
             return self;
           })
      .def("__exit__", [](Block& block, py::handle type, py::handle, py::handle) { block.exit(!type.is_none()); })
      .def_property_readonly("delta", &Block::delta)
      .def("set", set, "where"_a, value, named_only, typed)
      .def("__setitem__", [](Tx block, py::handle where, py::handle json) { set(block, where, json, false); })
      .def(
          "update",
          [](Tx block, const Token& seen, Json json, bool is_typed) {
            block.tx().update(seen, std::move(json), syntax_of(is_typed));
          },
          "token"_a, value, named_only, typed)
      .def(
          "set_latest", [](Tx block, Text at, const Json& json) { block.tx().set_latest(at, json); }, path, value)
      .def(
          "remove", [](Tx block, Text at) { block.tx().remove(at); }, path)
      .def("__delitem__", [](Tx block, Text at) { block.tx().remove(at); })
      .def(
          "increment", [](Tx block, Text at, Amount amount) { block.tx().increment(at, amount.value); }, path,
          "amount"_a = 1)
      .def(
          "reset", [](Tx block, Text at) { block.tx().reset(at); }, path)
      .def(
          "add", [](Tx block, Text at, const Json& member) { block.tx().add(at, member); }, path, "member"_a)
      .def(
          "discard", [](Tx block, Text at, const Json& member) { block.tx().discard(at, member); }, path, "member"_a)
      .def(
          "insert",
          [](Tx block, Text at, Json json, bool is_typed) {
            block.tx().insert(at, std::move(json), syntax_of(is_typed));
          },
          path, value, named_only, typed)
      .def(
          "move", [](Tx block, Text at, Count to) { block.tx().move(at, to.value); }, path, "to"_a)
      .def(
          "splice",
          [](Tx block, Text at, Count index, Count deleted, Text text) {
            block.tx().splice(at, index.value, deleted.value, text);
          },
          path, "at"_a, "deleted"_a, "text"_a = "")
      .def(
          "import_json",
          [](Tx block, Text at, Json json, bool is_typed) {
            block.tx().import_json(at, std::move(json), syntax_of(is_typed));
          },
          path, value, named_only, typed)
      .def(
          "import_changes",
          [](Tx block, Text at, const Json& base, Json json, bool is_typed) {
            block.tx().import_changes(at, base, std::move(json), syntax_of(is_typed));
          },
          path, "base"_a, value, named_only, typed)
      .def(
          "patch", [](Tx block, const Json& operations) { block.tx().patch(operations); }, "operations"_a)
      .def(
          "keep", [](Tx block, Text at, Count index) { block.tx().keep(at, index.value); }, path, "index"_a)
      .def("resolve", resolve, path, "how"_a)
      .def(
          "restore", [](Tx block, Text at) { block.tx().restore(at); }, path)
      .def(
          "drop", [](Tx block, Text at) { block.tx().drop(at); }, path)
      .def(
          "get", [](Tx block, Text at, bool is_typed) { return shape_of(block.tx().get(at, syntax_of(is_typed))); },
          path, named_only, typed)
      .def(
          "to_json",
          [](Tx block, Text at, Text policy, bool is_typed) {
            return block.tx().to_json(at, named<OnConflict>(policy), syntax_of(is_typed));
          },
          path = "", named_only, "on_conflict"_a = "mark", typed)
      .def("__getitem__", [](Tx block, Text at) { return block.tx().to_json(at, OnConflict::fail); })
      .def("size", [](Tx block, Text at) { return block.tx().size(at); }, path);

  module.def("change", [](const OpenDocument& document, Text step) {
    return std::make_unique<Block>(document, named<UndoStep>(step));
  });
}

}  // namespace aunar::bindings
