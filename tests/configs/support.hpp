#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "configs/scenario_reader.hpp"
#include "configs/values/field.hpp"

namespace collsim {

/// Five lines.
inline const std::string eight_gpus = R"(cluster:
  gpus: ["g[0-7]"]
  switches: [leaf]
  links:
    - {between: ["g[0-7]", leaf], bandwidth: 400 Gb/s}
)";
inline const std::string ring_of_1_gb =
    eight_gpus + "collective: {op: all_reduce, algorithm: ring, size: 1 GB}\n";

inline Document document_of(const std::string& text, const std::vector<std::string>& sets = {}) {
  auto document = Document::parse(text, "s.yaml");
  for (const auto& change : sets) document = document.with(Override::parse(change));
  return document;
}

inline Scenario scenario_of(const std::string& text, const std::vector<std::string>& sets = {}) {
  ParseContext context;
  return read_scenario(document_of(text, sets), context);
}

inline Field field_of(const std::string& yaml) {
  const auto value = Override::parse("key=" + yaml).value;
  return {"key", value, value->where};
}

/// The message with which `action` refuses its input.
template <typename Action>
std::string complaint_of(Action action) {
  try {
    action();
  } catch (const BadInput& error) {
    return error.what();
  }
  return "(accepted)";
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "collsim-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error{"no scratch folder"};
    root_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return root_ / name; }

  // NOLINTNEXTLINE(modernize-use-nodiscard): the path is not always needed.
  std::string write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream{root_ / name, std::ios::binary} << bytes;
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream{root_ / name, std::ios::binary}.rdbuf();
    return bytes.str();
  }

 private:
  std::filesystem::path root_;
};

}  // namespace collsim
