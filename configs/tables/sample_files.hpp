#pragma once

#include "configs/document/input_files.hpp"

namespace collsim {

/// `tree`, with each `{samples: file.csv}` turned into the list of times in that file, so that it
/// stands alone. Files are relative to `directory`.
YamlTree with_samples_read_in(const YamlTree& tree, const std::filesystem::path& directory,
                              const InputFiles& files);

}  // namespace collsim
