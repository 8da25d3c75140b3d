#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "configs/document/document.hpp"
#include "reports/output_file.hpp"

namespace collsim {

/// What `open` returns. Before any work is done, a path that cannot be written is bad input.
template <class Open>
auto refusing_bad_paths(const Location& where, const Open& open) {
  try {
    return open();
  } catch (const WriteFailure& failure) {
    throw BadInput{where, failure.what(), "choose another path"};
  }
}

/// The file that `flag` names, if it is given. Refuses one that cannot be written, an operand, and
/// any of `inputs`.
std::optional<OutputFile> open_output(const Arguments& arguments, const Flag& flag,
                                      std::vector<std::filesystem::path> inputs = {});
/// The same, and refuses the document's files too.
std::optional<OutputFile> open_output(const Arguments& arguments, const Flag& flag,
                                      const Document& document,
                                      std::vector<std::filesystem::path> inputs = {});

/// Refuses two of the command's outputs that name one file.
void check_outputs_differ(const Command& command, const Arguments& arguments);

}  // namespace collsim
