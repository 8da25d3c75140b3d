#pragma once

#include "api/binding.hpp"
#include "reports/output_file.hpp"
#include "reports/pages/page.hpp"

namespace collsim {

inline constexpr Flag report_flag{"--report", "OUT.html", "Write a page that opens offline"};

using Paths = std::vector<std::filesystem::path>;

/// What `open` returns. Before any work is done, a path that cannot be written is bad input.
template <class Open>
auto refusing_bad_paths(const Location& where, const Open& open) {
  try {
    return open();
  } catch (const WriteFailure& failure) {
    throw BadInput{where, failure.what(), "choose another path"};
  }
}

/// Where `--report` goes, and what reproduces it.
struct ReportFile {
  OutputFile file;
  Provenance provenance;
};

/// Opens a command's files before its work. It refuses one that cannot be written, one that is an
/// input, and two that are the same.
class Outputs {
 public:
  explicit Outputs(Paths inputs) : inputs_{std::move(inputs)} {}
  Outputs(const Experiment& scenario, const Paths& more_inputs);

  std::optional<OutputFile> open(const Flag& flag, const option::Path& path);

  /// `words` are the command and its operands, and `flags` those of its request.
  std::optional<ReportFile> open_report(const option::Path& path, const Experiment* scenario,
                                        const std::vector<std::string>& words,
                                        const Bindings& flags);

 private:
  Paths inputs_;
  std::map<std::filesystem::path, std::string_view> writers_;
};

}  // namespace collsim
