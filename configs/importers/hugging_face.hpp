#pragma once

#include <filesystem>

#include "configs/document/yaml_node.hpp"

namespace collsim {

/// The keys of `training.model`, from a Hugging Face config.json. Throws BadInput.
YamlTree model_from_hugging_face(std::string_view text, const std::filesystem::path& file);

}  // namespace collsim
