// generate ROOT [--write]: checks, or writes, the files that follow from the keys and the flags.
#include <fstream>
#include <iostream>

#include "configs/document/input_files.hpp"
#include "tests/generated/generators.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it fails the test
  using namespace collsim;
  const std::filesystem::path root = argv[1];
  int stale = 0;
  const auto update = [&](const std::filesystem::path& file, const std::string& text) {
    if (InputFiles{}.text(file, {}) == text) return;
    if (argc > 2) {
      std::ofstream{file} << text;
    } else {
      std::cerr << file << " is out of date: run ./dev generate\n";
      ++stale;
    }
  };
  update(root / "configs/scenario.schema.json", scenario_schema());
  update(root / "python/collsim/__init__.pyi", python_stubs());
  for (const std::filesystem::path& page : std::filesystem::directory_iterator{root / "docs"}) {
    if (page.extension() == ".md") update(page, with_key_tables(InputFiles{}.text(page, {})));
  }
  return stale > 0 ? 1 : 0;
}
