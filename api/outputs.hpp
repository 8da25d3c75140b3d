#pragma once

#include "api/binding.hpp"
#include "configs/document/input_files.hpp"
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

/// Where the files that a written scenario names are relative to.
inline std::filesystem::path folder_of(const option::Path& output) {
  return output.value_or("").parent_path();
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
  /// `inputs` are those of the command, to which the scenario's are added.
  explicit Outputs(InputFiles inputs, const Experiment* scenario = nullptr);

  std::optional<OutputFile> open(const Flag& flag, const option::Path& path);

  /// `words` are the command and its operands, and `flags` those of its request.
  std::optional<ReportFile> open_report(const option::Path& path,
                                        const std::vector<std::string>& words,
                                        const Bindings& flags);

 private:
  InputFiles inputs_;
  const Experiment* scenario_;
  std::map<std::filesystem::path, std::string_view> writers_;
};

}  // namespace collsim
