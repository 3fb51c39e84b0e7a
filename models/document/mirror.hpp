#pragma once

#include <aunar/document/document.hpp>

#include <string>
#include <vector>

namespace aunar::sim::model {

/// Plain JSON and a list of conflicts that only a subscription's events change, as an application's screen would be.
class Mirror {
 public:
  /// `document` must be empty. `path` is the root, or one of its keys.
  Mirror(Document& document, std::string path, Unit unit);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;

  /// Throws if an event did not fit, or if the mirror differs from the document.
  void compare(const Document& document) const;

 private:
  void take(const Event& event);
  void apply(const Edit& edit);

  std::string path_;
  Unit unit_;
  Json view_ = Json::object();
  std::vector<Conflict> conflicts_;
  std::string fault_;
  Subscription subscription_;
};

}  // namespace aunar::sim::model
