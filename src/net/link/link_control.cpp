#include "net/link/link_control.hpp"

#include "net/jitter.hpp"
#include "store/live/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace aunar::detail {
namespace {

constexpr Milliseconds first_backoff{100};
constexpr Milliseconds longest_backoff{15'000};
constexpr Milliseconds wait_slice{50};

thread_local const LinkControl* running_link = nullptr;

template <class News>
void tell(const std::function<void(const News&)>& listener, const News& news) noexcept {
  try {
    if (listener) listener(news);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a listener's failure must not stop the sync.
  }
}

std::string_view message_of(const std::optional<Error>& error) { return error ? error->what() : ""; }

}  // namespace

LinkControl::LinkControl(Store store, LinkOptions options, std::unique_ptr<Driver> driver)
    : store_(std::move(store)), options_(std::move(options)), driver_(std::move(driver)) {}

LinkControl::~LinkControl() {
  stopping_ = true;
  wake();
  if (thread_.joinable()) thread_.join();
  driver_.reset();  // Its own threads may call `wake`.
}

void LinkControl::start(bool serves_clients) {
  serves_clients_ = serves_clients;
  thread_ = std::thread([this] { keep_running(); });
}

LinkStatus LinkControl::run_once() {
  once_ = true;
  store_.flush();
  driver_->run(*this);
  const std::scoped_lock lock(mutex_);
  return status_;
}

void LinkControl::keep_running() {
  running_link = this;
  Milliseconds backoff = first_backoff;
  while (!stopping_) {
    passed_ = false;
    try {
      driver_->run(*this);
    } catch (const Error& error) {
      go_offline(error);
    } catch (const std::exception& error) {
      go_offline(Error(ErrorCode::io, error.what()));
    }
    backoff = passed_ ? first_backoff : std::min(backoff * 2, longest_backoff);
    std::unique_lock lock(mutex_);
    signal_.wait_for(lock, jittered(backoff), [this] { return stopping(); });
  }
}

void LinkControl::go_offline(const Error& error) {
  std::unique_lock lock(mutex_);
  const auto gone = std::exchange(heard_, {});
  lock.unlock();
  for (const auto& [who, json] : gone) tell(options_.on_presence, Presence{who.first, who.second, {}});
  report(LinkState::offline, error);
}

void LinkControl::report(LinkState state, std::optional<Error> error) {
  std::unique_lock lock(mutex_);
  if (status_.state == state && message_of(status_.error) == message_of(error)) return;
  status_.state = state;
  status_.error = std::move(error);
  const LinkStatus news = status_;
  lock.unlock();
  tell(options_.on_status, news);
}

LinkStatus LinkControl::status() const {
  const std::uint64_t revision = store_.revision();
  const std::scoped_lock lock(mutex_);
  LinkStatus status = status_;
  if (status.state == LinkState::synced && revision != synced_revision_) status.state = LinkState::syncing;
  return status;
}

bool LinkControl::wait(Milliseconds timeout, FunctionRef<void()> meanwhile) {
  if (state_locks_held() > 0 || running_link == this) {
    throw Error(ErrorCode::misuse, "a link cannot be waited for inside a store's transaction, or on its own thread");
  }
  store_.flush();
  std::unique_lock lock(mutex_);
  const std::uint64_t request = ++requests_;
  lock.unlock();
  wake();
  const auto start = std::chrono::steady_clock::now();
  for (Milliseconds left = timeout;;) {
    lock.lock();
    if (signal_.wait_for(lock, std::min(left, wait_slice), [&] { return requests_met_ >= request; })) return true;
    lock.unlock();
    if (left <= wait_slice) return false;
    if (meanwhile) meanwhile();
    left = timeout - std::chrono::duration_cast<Milliseconds>(std::chrono::steady_clock::now() - start);
  }
}

void LinkControl::barrier(std::function<void()> done) {
  {
    const std::scoped_lock lock(mutex_);
    ++requests_;
    barriers_.push_back(std::move(done));
  }
  wake();
}

bool LinkControl::pass_due() const {
  if (store_.revision() != pass_revision_) return true;
  const std::scoped_lock lock(mutex_);
  return requests_ != requests_in_pass_;
}

void LinkControl::begin_pass() {
  {
    const std::scoped_lock lock(mutex_);
    requests_in_pass_ = requests_;
    barriers_in_pass_ = barriers_.size();
  }
  pass_revision_ = store_.revision();
}

void LinkControl::syncing(std::optional<Error> stuck) { report(LinkState::syncing, std::move(stuck)); }

void LinkControl::end_pass() {
  passed_ = true;
  if (once_) stopping_ = true;
  std::unique_lock lock(mutex_);
  synced_revision_ = pass_revision_;
  lock.unlock();
  report(LinkState::synced, {});
  lock.lock();
  requests_met_ = requests_in_pass_;
  signal_.notify_all();
  for (; barriers_in_pass_ > 0; --barriers_in_pass_) {
    const auto done = std::move(barriers_.front());
    barriers_.pop_front();
    lock.unlock();
    done();
    lock.lock();
  }
}

void LinkControl::sleep(Milliseconds time) {
  std::unique_lock lock(mutex_);
  signal_.wait_for(lock, time, [this] { return woken_ || stopping_; });
  woken_ = false;
}

void LinkControl::wake() {
  {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
  }
  signal_.notify_all();
  if (driver_) driver_->wake();
}

void LinkControl::add_bytes(std::uint64_t sent, std::uint64_t received) {
  const std::scoped_lock lock(mutex_);
  status_.sent_bytes += sent;
  status_.received_bytes += received;
}

void LinkControl::warn(const std::string& message) const { tell(options_.on_warning, message); }

void LinkControl::want(const Selection& selection) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(wanted_, selection) == wanted_.end()) wanted_.push_back(selection);
}

std::vector<Selection> LinkControl::take_wanted() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(wanted_, {});
}

void LinkControl::set_presence(std::string_view document, std::string_view json) {
  {
    const std::scoped_lock lock(mutex_);
    put_presence(own_presence_, document, json);
    presence_changed_ = true;
  }
  wake();
}

std::optional<PresenceByDocument> LinkControl::take_presence() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(presence_changed_, false)) return std::nullopt;
  return own_presence_;
}

void LinkControl::hear(const Presence& presence) {
  {
    const std::scoped_lock lock(mutex_);
    if (presence.json.empty()) {
      heard_.erase({presence.document, presence.client});
    } else {
      heard_[{presence.document, presence.client}] = presence.json;
    }
  }
  tell(options_.on_presence, presence);
}

std::vector<Presence> LinkControl::presence(std::string_view document) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Presence> present;
  for (const auto& [who, json] : heard_) {
    if (who.first == document) present.push_back({who.first, who.second, json});
  }
  return present;
}

}  // namespace aunar::detail
