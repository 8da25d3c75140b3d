#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/studies/sweep/figures.hpp"

struct sqlite3;

namespace collsim {

/// An SQLite file of results, each under its scenario's digest and a model version. Each is on disk
/// when `put` returns. One thread at a time may use it. Every failure is a WriteFailure.
class ResultStore {
 public:
  /// Makes the file if it is missing or empty, and refuses, untouched, any that is not ours.
  ResultStore(std::filesystem::path path, std::string model);

  [[nodiscard]] std::optional<Figures> find(std::string_view scenario) const;
  /// `settings` is JSON, for those who query the file.
  void put(std::string_view scenario, std::string_view settings, const Figures& figures);

 private:
  /// Gives the first value of the first row, if there is one.
  // NOLINTNEXTLINE(modernize-use-nodiscard): most statements give none.
  std::optional<std::string> execute(const std::string& sql,
                                     std::initializer_list<std::string_view> values = {}) const;
  [[noreturn]] void fail(std::string_view cause) const;
  void refuse_foreign_file() const;

  std::filesystem::path path_;
  std::string model_;
  std::shared_ptr<sqlite3> database_;
};

/// A name for `text` that no other text has, in practice.
std::string digest_of(std::string_view text);

}  // namespace collsim
