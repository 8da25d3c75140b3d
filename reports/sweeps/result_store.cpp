#include "reports/sweeps/result_store.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>
#include <utility>

#include "reports/output_file.hpp"
#include "reports/sweeps/figures_record.hpp"

namespace collsim {
namespace {

constexpr std::string_view store_format = "1";
// SQLite keeps a file's application id, big-endian, at a fixed place in its header.
constexpr int store_id = 0x43'53'49'4D;
constexpr std::string_view store_id_bytes = "CSIM";
constexpr std::size_t store_id_offset = 68;
constexpr int store_patience_ms = 60'000;  // with a reader, or another sweep

}  // namespace

ResultStore::ResultStore(std::filesystem::path path, std::string model)
    : path_{std::move(path)}, model_{std::move(model)} {
  refuse_foreign_file();
  sqlite3* opened = nullptr;
  // An absolute path is never one of SQLite's special names, such as ":memory:".
  const int status = sqlite3_open(std::filesystem::absolute(path_).c_str(), &opened);
  database_.reset(opened, sqlite3_close);
  if (status != SQLITE_OK) fail(sqlite3_errstr(status));
  sqlite3_busy_timeout(opened, store_patience_ms);

  execute("BEGIN IMMEDIATE");
  if (const auto format = execute("PRAGMA user_version"); format == "0") {
    execute(fmt::format("PRAGMA application_id = {}", store_id));
    execute(fmt::format("PRAGMA user_version = {}", store_format));
    execute(
        "CREATE TABLE results (scenario TEXT NOT NULL, model TEXT NOT NULL, settings TEXT NOT NULL,"
        " figures TEXT NOT NULL, PRIMARY KEY (scenario, model))");
  } else if (format != store_format) {
    fail(fmt::format("its format is {}, and this collsim reads {}", *format, store_format));
  }
  execute("COMMIT");
}

std::optional<Figures> ResultStore::find(std::string_view scenario) const {
  const auto record =
      execute("SELECT figures FROM results WHERE scenario = ? AND model = ?", {scenario, model_});
  return record ? from_record(*record) : std::nullopt;
}

void ResultStore::put(std::string_view scenario, std::string_view settings,
                      const Figures& figures) {
  execute(
      "INSERT INTO results VALUES (?, ?, ?, ?) ON CONFLICT (scenario, model)"
      " DO UPDATE SET figures = excluded.figures WHERE figures <> excluded.figures",
      {scenario, model_, settings, to_record(figures)});
}

std::optional<std::string> ResultStore::execute(
    const std::string& sql, std::initializer_list<std::string_view> values) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement{prepared, sqlite3_finalize};
  for (int place = 1; const auto value : values) {
    if (status != SQLITE_OK) break;
    status = sqlite3_bind_text64(prepared, place++, value.data(), value.size(), SQLITE_STATIC,
                                 SQLITE_UTF8);
  }
  if (status == SQLITE_OK) status = sqlite3_step(prepared);
  if (status == SQLITE_DONE) return std::nullopt;
  if (status != SQLITE_ROW) fail(sqlite3_errmsg(database_.get()));
  const auto* text = sqlite3_column_text(prepared, 0);
  return std::string{text, text + sqlite3_column_bytes(prepared, 0)};
}

void ResultStore::fail(std::string_view cause) const {
  throw WriteFailure{fmt::format("cannot keep results in '{}': {}", path_.string(), cause)};
}

/// By its bytes, because SQLite may change a database just by opening it.
void ResultStore::refuse_foreign_file() const {
  std::error_code unknown;
  if (!std::filesystem::exists(path_, unknown)) return;
  if (!std::filesystem::is_regular_file(path_, unknown)) fail("it is not a plain file");
  if (std::filesystem::is_empty(path_, unknown)) return;
  std::string header(store_id_offset + store_id_bytes.size(), '\0');
  std::ifstream{path_, std::ios::binary}.read(header.data(), std::ssize(header));
  if (!header.starts_with("SQLite format 3") || !header.ends_with(store_id_bytes)) {
    fail("it holds something other than a sweep's results");
  }
}

std::string digest_of(std::string_view text) {
  return to_string(
      boost::uuids::name_generator_sha1{boost::uuids::uuid{}}(text.data(), text.size()));
}

}  // namespace collsim
