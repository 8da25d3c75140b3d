#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "configs/document/input_files.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {

/// A new value for one key. Null removes the key.
struct Override {
  std::string key;  // "cluster.nodes", "faults.0.delay"
  YamlTree value;

  /// From the "key=value" of `--set`, where the value is YAML.
  static Override parse(std::string_view assignment);
};

/// A scenario as written, with the files of its cluster and its workload read in. Copies are cheap.
class Document {
 public:
  static Document load(const std::filesystem::path& file);
  /// `text` stands for the contents of `file`.
  static Document parse(std::string_view text, const std::filesystem::path& file);

  /// A file that an override names is relative to the working directory.
  [[nodiscard]] Document with(const Override& change) const;

  [[nodiscard]] const YamlTree& root() const { return root_; }
  /// Shared with every document that `with` made of it.
  [[nodiscard]] const InputFiles& files() const { return files_; }
  /// As YAML for a file in `folder`, from where the files that it still names are found.
  [[nodiscard]] std::string yaml_in(const std::filesystem::path& folder) const;

  /// Where `key` is written, or else its nearest parent that is.
  [[nodiscard]] Location locate(std::string_view key) const;
  [[nodiscard]] BadInput located(const InvalidConfig& invalid) const;

 private:
  Document() = default;

  void include_files(const std::filesystem::path& directory);
  [[nodiscard]] YamlTree read_in(std::string_view text, const std::filesystem::path& file) const;
  void include_cluster(std::filesystem::path directory);

  YamlTree root_;
  InputFiles files_;
};

/// What `action` returns. Its InvalidConfig becomes BadInput, at the place of the key in
/// `document`.
template <class Action>
auto locating_errors(const Document& document, const Action& action) {
  try {
    return action();
  } catch (const InvalidConfig& invalid) {
    throw document.located(invalid);
  }
}

}  // namespace collsim
