#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace collsim {

struct ExampleFile {
  std::string_view name;  // "superpod.yaml"
  std::string_view text;
};

/// A scenario of configs/examples, as built into the program.
struct Example {
  std::string_view name;  // "superpod"
  std::string summary;    // the first sentence of its opening comment
  std::string_view text;
  std::vector<ExampleFile> companions;  // the files that it names, which must lie beside it
};

/// By name.
std::vector<Example> examples();

}  // namespace collsim
