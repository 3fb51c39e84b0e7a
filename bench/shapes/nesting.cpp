// 1,000 branches of maps, each nested to the limit. The smaller size is a tenth of that depth.

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void nest(std::size_t depth, TimeStep time) {
  auto paths = numbered("/branch", 1000 * scale());
  for (auto& path : paths) {
    for (std::size_t level = 1; level < depth; ++level) path += "/in";
  }
  Document document;
  std::vector<Bytes> sent;
  const auto write = [&](int value) {
    for (const auto& path : paths) sent.push_back(set(document, path, value).encode());
  };
  time("write", [&] { write(1); });
  time("overwrite", [&] { write(2); });
  Document reader;
  time("merge", [&] {
    for (const Bytes& bytes : sent) reader.merge(Delta::decode(bytes));
  });
  time("save_and_load", [&] { reader = Document::load(reader.save()); });
  Json all;
  time("read_all", [&] { all = content(reader); });
  for (const auto& path : paths) check(all.at(Json::json_pointer(path)) == 2, "each branch ends in its value");
  time("remove", [&] { reader.merge(set(document, "", Json::object())); });
  check(content(reader).empty(), "every branch is gone");
}

void run_nesting() { at_two_sizes(max_nesting, nest); }

const Workload nesting_workload{"nesting", run_nesting};

}  // namespace
}  // namespace aunar::bench
