#pragma once

#include <aunar/codec/bytes.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "platform/process.hpp"
#include "store/file/connection_locks.hpp"

struct sqlite3;
struct sqlite3_file;  // NOLINT(readability-identifier-naming): it is SQLite's.
struct sqlite3_stmt;

namespace aunar::detail {

class Database;

/// A statement that is running. What its columns return is valid until the next row.
class Rows {
 public:
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  /// Moves to the next row, the first one included, and says whether there is one.
  bool next();
  [[nodiscard]] std::uint64_t number(int column) const noexcept;
  [[nodiscard]] ByteView bytes(int column) const;
  [[nodiscard]] std::string_view text(int column) const { return as_chars(bytes(column)); }

 private:
  friend class Database;
  template <class... Parameters>
  Rows(const Database& database, sqlite3_stmt* statement, const Parameters&... parameters)
      : database_(database), statement_(statement) {
    [[maybe_unused]] int index = 0;
    (bind(++index, parameters), ...);
  }
  void bind(int index, std::uint64_t number);
  void bind(int index, std::string_view text);
  void bind(int index, ByteView bytes);

  const Database& database_;
  sqlite3_stmt* statement_;
};

/// One connection, for one thread at a time. Its failures are `Error`s that name the file.
class Database {
 public:
  Database(std::filesystem::path path, bool create, std::chrono::milliseconds busy_timeout);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// `sql` is a literal, which is prepared once. The parameters must outlive the result.
  template <class... Parameters>
  [[nodiscard]] Rows query(const char* sql, const Parameters&... parameters) {
    return Rows(*this, prepared(sql), parameters...);
  }
  template <class... Parameters>
  void run(const char* sql, const Parameters&... parameters) {
    query(sql, parameters...).next();
  }
  /// The first column of the first row, or 0.
  template <class... Parameters>
  [[nodiscard]] std::uint64_t number(const char* sql, const Parameters&... parameters) {
    Rows rows = query(sql, parameters...);
    return rows.next() ? rows.number(0) : 0;
  }
  /// Runs several statements.
  void script(const std::string& sql);

  [[nodiscard]] bool in_transaction() const noexcept;
  /// Whether this process was forked from the one that made the connection.
  [[nodiscard]] bool inherited() const noexcept;
  /// A transaction that is inherited is the parent's, and is left alone. Throws `Error` (misuse) if there is one.
  void expect_own_transaction() const;
  /// The transaction reads the file afresh.
  void begin(bool write);
  void commit();
  void roll_back() noexcept;

  /// The file's bytes as they are on disk, in a write that has changed nothing yet.
  void read_raw(std::uint64_t offset, std::span<std::byte> bytes);
  void write_raw(std::uint64_t offset, ByteView bytes);
  /// Makes those writes durable, and drops the pages that SQLite had read before them.
  void sync_raw();

  /// Throws unless `result` is SQLITE_OK.
  void check(int result) const;
  /// Throws `Error` (damaged).
  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };
  static int wait_while_busy(void* database, int attempts);
  sqlite3_stmt* prepared(const char* sql);
  [[nodiscard]] sqlite3_file* raw_file() const noexcept;
  void check_raw(int result) const;

  std::filesystem::path path_;
  ProcessId process_;
  std::chrono::milliseconds busy_timeout_;
  std::chrono::steady_clock::duration waited_{};
  std::optional<ConnectionLocks> locks_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace aunar::detail
