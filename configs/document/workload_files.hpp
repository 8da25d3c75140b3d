#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "configs/values/field.hpp"

namespace collsim {

/// `root`, with the algorithms and traces that its workload names read in, so that it stands alone:
/// each name becomes `{file, base64}`, or a list of those. The files are added to `files`.
YamlTree with_workload_files_read_in(const YamlTree& root,
                                     std::vector<std::filesystem::path>& files);

struct EmbeddedFile {
  Location where;
  std::string bytes;
};

EmbeddedFile read_embedded_file(const Field& field);

/// The RANK of a file called PREFIX.RANK.et, with or without .gz.
std::optional<std::uint32_t> rank_in_trace_name(std::string_view name);

}  // namespace collsim
