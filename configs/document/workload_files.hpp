#pragma once

#include <optional>
#include <string>

#include "configs/document/input_files.hpp"

namespace collsim {

/// `root`, with the algorithms and traces that its workload names read in, so that it stands alone:
/// each name becomes `{file, base64}`, or a list of those.
YamlTree with_workload_files_read_in(const YamlTree& root, const InputFiles& files);

struct EmbeddedFile {
  Location where;
  std::string bytes;
};

EmbeddedFile read_embedded_file(const Field& field);

/// Whether a file has this name, or a trace has it before its .0.et.
bool is_file_or_trace(const std::filesystem::path& path);

/// The RANK of a file called PREFIX.RANK.et, with or without .gz.
std::optional<std::uint32_t> rank_in_trace_name(std::string_view name);

}  // namespace collsim
