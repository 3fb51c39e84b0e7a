#include "store/simulated_disk.hpp"

#include "store/support.hpp"

namespace aunar::testing {

SimulatedDisk::SimulatedDisk() : real_(sqlite3_vfs_find(nullptr)), vfs_(*real_) {
  self = this;
  vfs_.zName = "simulated";
  vfs_.xOpen = [](sqlite3_vfs*, const char* path, sqlite3_file* file, int flags, int* granted) {
    return self->open(path, file, flags, granted);
  };
  vfs_.xDelete = [](sqlite3_vfs*, const char* path, int and_sync) { return self->remove(path, and_sync != 0); };
  sqlite3_vfs_register(&vfs_, 1);
}

SimulatedDisk::~SimulatedDisk() {
  sqlite3_vfs_unregister(&vfs_);
  sqlite3_vfs_register(real_, 1);
}

void SimulatedDisk::fail_after(int successes, bool stays_broken) {
  const std::lock_guard lock(mutex_);
  successes_ = successes;
  stays_broken_ = stays_broken;
}

void SimulatedDisk::leave_room(std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  capacity_ = used() + bytes;
}

bool SimulatedDisk::mend() {
  const std::lock_guard lock(mutex_);
  successes_ = -1;
  capacity_.reset();
  return std::exchange(failed_, false);
}

bool SimulatedDisk::fails() {
  const bool now = successes_ == 0;
  if (successes_ > 0 || (now && !stays_broken_)) --successes_;
  failed_ = failed_ || now;
  return now;
}

bool SimulatedDisk::change_fails() {
  if (before_change) before_change();
  return fails();
}

std::int64_t SimulatedDisk::used() const {
  std::int64_t bytes = 0;
  for (const auto& [path, name] : names_) bytes += name.now ? name.now->size : 0;
  return bytes;
}

void SimulatedDisk::sync_folder() {
  if (lies) return;
  for (auto& [path, name] : names_) name.synced = name.now;
}

void SimulatedDisk::apply(const Write& write, std::string& content) {
  if (write.bytes.empty() || content.size() < write.at) content.resize(write.at, '\xA5');
  content.replace(write.at, write.bytes.size(), write.bytes);
}

SimulatedDisk::Image SimulatedDisk::after_power_cut(std::minstd_rand& random) const {
  constexpr std::size_t sector = 512;
  Image image;
  for (const auto& [path, name] : names_) {
    const std::shared_ptr<File>& file = random() % 2 == 0 ? name.now : name.synced;
    if (!file) continue;
    std::string& content = image[path] = file->synced;
    const auto quarters_kept = random() % 5;
    for (const Write& write : file->pending) {
      std::size_t done = 0;
      do {
        const std::size_t size = sector - ((write.at + done) % sector);
        if (random() % 4 < quarters_kept) apply({write.at + done, write.bytes.substr(done, size)}, content);
        done += size;
      } while (done < write.bytes.size());
    }
  }
  return image;
}

int SimulatedDisk::open(const char* path, sqlite3_file* file, int flags, int* granted) {
  const std::lock_guard lock(mutex_);
  file->pMethods = nullptr;
  if (fails()) return SQLITE_CANTOPEN;
  const bool existed = path != nullptr && std::filesystem::exists(path);
  const int result = real_->xOpen(real_, path, file, flags, granted);
  if (result != SQLITE_OK) return result;

  Handle& handle = handles_[file] = {file->pMethods, *file->pMethods, std::make_shared<File>(),
                                     (flags & SQLITE_OPEN_MAIN_JOURNAL) != 0 && (flags & SQLITE_OPEN_CREATE) != 0};
  if (path != nullptr) {  // A temporary file has none.
    Name& name = names_[path];
    if (!name.now && existed) {
      handle.file->synced = contents_of(path);
      handle.file->size = std::ssize(handle.file->synced);
      name.synced = handle.file;
    }
    if (!name.now) name.now = handle.file;
    handle.file = name.now;
  }
  handle.methods.xRead = [](sqlite3_file* from, void* bytes, int size, sqlite3_int64 at) {
    return self->read(from, bytes, size, at);
  };
  handle.methods.xWrite = [](sqlite3_file* to, const void* bytes, int size, sqlite3_int64 at) {
    return self->write(to, bytes, size, at);
  };
  handle.methods.xTruncate = [](sqlite3_file* of, sqlite3_int64 size) { return self->truncate(of, size); };
  handle.methods.xSync = [](sqlite3_file* of, int) { return self->sync(of); };
  file->pMethods = &handle.methods;
  return SQLITE_OK;
}

int SimulatedDisk::read(sqlite3_file* file, void* bytes, int size, std::int64_t at) {
  const std::lock_guard lock(mutex_);
  return fails() ? SQLITE_IOERR_READ : handles_.at(file).real->xRead(file, bytes, size, at);
}

int SimulatedDisk::write(sqlite3_file* file, const void* bytes, int size, std::int64_t at) {
  const std::lock_guard lock(mutex_);
  if (change_fails()) return SQLITE_IOERR_WRITE;
  const Handle& handle = handles_.at(file);
  const std::int64_t room = capacity_ ? handle.file->size + *capacity_ - used() - at : size;
  const int fits = static_cast<int>(std::clamp<std::int64_t>(room, 0, size));
  if (fits > 0) {
    if (const int result = handle.real->xWrite(file, bytes, fits, at); result != SQLITE_OK) return result;
    handle.file->pending.push_back({static_cast<std::size_t>(at), std::string(static_cast<const char*>(bytes), fits)});
    handle.file->size = std::max(handle.file->size, at + fits);
  }
  failed_ = failed_ || fits < size;
  return fits < size ? SQLITE_FULL : SQLITE_OK;
}

int SimulatedDisk::truncate(sqlite3_file* file, std::int64_t size) {
  const std::lock_guard lock(mutex_);
  if (change_fails()) return SQLITE_IOERR_TRUNCATE;
  const Handle& handle = handles_.at(file);
  handle.file->pending.push_back({.at = static_cast<std::size_t>(size)});
  handle.file->size = size;
  return handle.real->xTruncate(file, size);
}

int SimulatedDisk::sync(sqlite3_file* file) {
  const std::lock_guard lock(mutex_);
  if (change_fails()) return SQLITE_IOERR_FSYNC;
  if (lies) return SQLITE_OK;
  Handle& handle = handles_.at(file);
  for (const Write& write : std::exchange(handle.file->pending, {})) apply(write, handle.file->synced);
  if (std::exchange(handle.syncs_folder, false)) sync_folder();
  return SQLITE_OK;
}

int SimulatedDisk::remove(const char* path, bool and_sync) {
  const std::lock_guard lock(mutex_);
  if (change_fails()) return SQLITE_IOERR_DELETE;
  if (const int result = real_->xDelete(real_, path, 0); result != SQLITE_OK) return result;
  names_[path].now = nullptr;
  if (!and_sync) return SQLITE_OK;
  if (change_fails()) return SQLITE_IOERR_DIR_FSYNC;
  sync_folder();
  return SQLITE_OK;
}

}  // namespace aunar::testing
