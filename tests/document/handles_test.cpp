#include <aunar/sim/random.hpp>

#include "replicas.hpp"

namespace {

using namespace aunar;

class Handles : public Replicas {};

TEST_F(Handles, FollowAnElementAndANodeWhereverTheyMove) {
  start(R"({"cards":[{"title":{"$text":"a"}},{"title":{"$text":"b"}}],"t":{"$tree":[{"n":1,"children":[{"n":2}]}]}})");
  Handle title = a.handle("/cards/1/title");
  Handle node = a.handle("/t/0/children/0");
  patch(b, R"([{"op":"add","path":"/cards/0","value":0},{"op":"move","from":"/t/0/children/0","path":"/t/0"}])");
  sync();
  a.edit([&](Transaction& tx) {
    title.splice(tx, 1, 0, "!");
    node.set(tx, "n", 3);
  });
  b.edit([&](Transaction& tx) { title.splice(tx, 0, 0, "¡"); });
  sync();
  EXPECT_EQ(view(a),
            R"({"cards":[0,{"title":"a"},{"title":"¡b!"}],"t":[{"children":[],"n":3},{"children":[],"n":1}]})");
}

TEST_F(Handles, TakeAKeyAsItIs) {
  start(R"({"list":[1]})");
  Handle root = a.handle("");
  Handle list = a.handle("/list");
  a.edit([&](Transaction& tx) { root.set(tx, "a/~b", "x"); });
  EXPECT_EQ(view(a), R"({"a/~b":"x","list":[1]})");
  EXPECT_TRUE(refuses_edit(ErrorCode::wrong_kind, "holds a list", [&](Transaction& tx) { list.set(tx, "0", 2); }));
  EXPECT_TRUE(refuses_edit(ErrorCode::wrong_kind, "holds a list", [&](Transaction& tx) { list.remove(tx, "0"); }));
  EXPECT_TRUE(refuses_edit(ErrorCode::not_found, "/no~1key", [&](Transaction& tx) { root.remove(tx, "no/key"); }));
  EXPECT_TRUE(refuses_edit(ErrorCode::invalid_input, "UTF-8", [&](Transaction& tx) { root.set(tx, "\xff", 1); }));
  EXPECT_TRUE(refuses(ErrorCode::not_found, "/list/1", [&] { std::ignore = a.handle("/list/1/x"); }));
}

TEST_F(Handles, OutliveTheirDocument) {
  Handle text = a.handle("/t");
  a.edit([&](Transaction& tx) { text.splice(tx, 0, 0, "ab"); });
  a = Document::load(a.save());
  a.edit([&](Transaction& tx) { text.splice(tx, 2, 0, "c"); });
  EXPECT_EQ(view(a, "/t"), R"("abc")");
}

TEST_F(Handles, AListThatIsEmptiedAndRefilledStaysItsSize) {
  Handle list = a.handle("/l");
  const auto refill = [&](int times) {
    for (; times > 0; --times) {
      a.edit([&](Transaction& tx) {
        while (tx.size("/l") > 0) list.remove(tx, 0);
      });
      a.edit([&](Transaction& tx) {
        for (std::size_t i = 0; i < 3; ++i) list.insert(tx, i, i);
      });
    }
    return a.save().size();
  };
  const std::size_t early = refill(100);
  EXPECT_LE(refill(900), early + 2);
  EXPECT_EQ(view(a, "/l"), "[0,1,2]");
}

/// Two documents with one writer, which are given the same edits: one through handles, and one by their paths.
class Twins {
 public:
  explicit Twins(std::uint64_t seed) : random_(seed) {
    const Delta start = Delta::from_template(parse_json(R"({"m":)" + std::string(values[0]) + "}"), Syntax::typed);
    for (Document* const document : {&by_handle_, &by_path_, &peer_}) document->merge(start);
    // Only an edit that nobody observes takes the shortest way.
    for (Document* const document : {&by_handle_, &by_path_}) {
      if (seed % 2 == 0) document->enable_undo();
    }
    while (handles_.size() < 6) take_handle();
  }

  void step() {
    const std::size_t what = random_.below(20);
    if (what == 0) {
      take_handle();
    } else if (what < 4) {
      const Edit edit = any_edit();
      outcome([&] { peer_.change([&](Transaction& tx) { edit.by_path(tx); }); });
    } else if (what == 4) {
      for (Document* const document : {&by_handle_, &by_path_}) document->merge(peer_.state());
      peer_.merge(by_path_.state());
    } else if (what == 5) {
      ASSERT_EQ(by_handle_.undo(), by_path_.undo());
    } else {
      const Edit edit = any_edit();
      // Keystrokes come in runs.
      for (std::size_t key = 0; key < (edit.kind < 4 ? 4 : 1); ++key)
        make({edit.kind, edit.handle, edit.other, edit.at + key, edit.value});
    }
    ASSERT_EQ(by_handle_.digest(), by_path_.digest());
  }

 private:
  static constexpr std::array values{
      R"({"t":{"$text":"añ😀"},"l":[{"t":{"$text":"x"}},1],"n":{"$tree":[{"children":[{"t":{"$text":""}}]},{}]}})",
      R"({"$text":"añ😀"})",
      R"({"$text":""})",
      "[]",
      "[1,{}]",
      "{}",
      "7"};

  struct Edit {
    std::size_t kind;
    Handle* handle;
    Handle* other;
    std::size_t at;
    Json value;

    [[nodiscard]] std::string key() const { return std::array{"t", "l", "n", "m"}.at(at % 4); }
    [[nodiscard]] std::string_view typed() const { return kind == 3 ? "é" : "x"; }
    [[nodiscard]] Unit unit() const { return kind == 2 ? Unit::utf16 : Unit::code_points; }

    void by_handle(Transaction& tx) const {
      if (kind < 5) handle->splice(tx, at, kind == 4 ? 1 : 0, typed(), unit());
      if (kind == 5) handle->set(tx, key(), value, Syntax::typed);
      if (kind == 6) handle->set(tx, key(), "string");
      if (kind == 7) handle->remove(tx, key());
      if (kind == 8) handle->insert(tx, at, value, Syntax::typed);
      if (kind == 9) handle->remove(tx, at);
      if (kind == 10) handle->move(tx, *other, at);
    }
    void by_path(Transaction& tx) const {
      const std::string& path = handle->path();
      if (kind < 5) tx.splice(path, at, kind == 4 ? 1 : 0, typed(), unit());
      if (kind == 5) tx.set(path + "/" + key(), value, Syntax::typed);
      if (kind == 6) tx.set(path + "/" + key(), "string");
      if (kind == 7) tx.remove(path + "/" + key());
      if (kind == 8) tx.insert(path + "/" + std::to_string(at), value, Syntax::typed);
      if (kind == 9) tx.remove(path + "/" + std::to_string(at));
      if (kind == 10) tx.move(path, other->path() + "/" + std::to_string(at));
    }
  };

  static Environment writing_as(Writer writer) {
    return {.new_writer = [writer] { return writer; }};
  }

  static bool outcome(FunctionRef<void()> call) {
    try {
      call();
    } catch (const Error&) {
      return false;
    }
    return true;
  }

  void take_handle() {
    constexpr std::array paths{"",
                               "/m",
                               "/m",
                               "/m/t",
                               "/m/t",
                               "/m/l",
                               "/m/l/0",
                               "/m/l/0/t",
                               "/m/n",
                               "/m/n/0",
                               "/m/n/1",
                               "/m/n/0/children",
                               "/m/n/1/children",
                               "/m/n/0/children/0/t"};
    outcome([&] { handles_.push_back(by_handle_.handle(paths.at(random_.below(paths.size())))); });
  }

  Edit any_edit() {
    return {random_.below(11), &handles_[random_.below(handles_.size())], &handles_[random_.below(handles_.size())],
            random_.below(4), parse_json(values.at(random_.below(values.size())))};
  }

  /// One transaction in ten is given up after its edit.
  void make(const Edit& edit) {
    const bool gives_up = random_.chance(0.1);
    const auto then_end = [&](auto call) {
      return [&, call](Transaction& tx) {
        (edit.*call)(tx);
        if (gives_up) throw Error(ErrorCode::misuse, "given up");
      };
    };
    ASSERT_EQ(outcome([&] { by_handle_.edit(then_end(&Edit::by_handle)); }),
              outcome([&] { by_path_.change(then_end(&Edit::by_path)); }))
        << "edit " << edit.kind << " at " << edit.handle->path();
  }

  sim::Random random_;
  Document by_handle_{writing_as(1)};
  Document by_path_{writing_as(1)};
  Document peer_{writing_as(2)};
  std::vector<Handle> handles_;
};

TEST_F(Handles, EditAsTheirPathsDoThroughMergesUndoAndRollback) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Twins twins(seed);
    for (int step = 0; step < 150; ++step)
      ASSERT_NO_FATAL_FAILURE(twins.step()) << "seed " << seed << ", step " << step;
  }
}

}  // namespace
