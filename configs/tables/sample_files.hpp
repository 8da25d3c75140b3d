#pragma once

#include <filesystem>
#include <vector>

#include "configs/document/yaml_node.hpp"

namespace collsim {

/// `tree`, with each `{samples: file.csv}` turned into the list of times in that file, so that it
/// stands alone. Files are relative to `directory`, and are added to `files`.
YamlTree with_samples_read_in(const YamlTree& tree, const std::filesystem::path& directory,
                              std::vector<std::filesystem::path>& files);

}  // namespace collsim
