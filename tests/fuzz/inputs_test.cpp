#include <gtest/gtest.h>

#include <filesystem>

#include "configs/document/input_files.hpp"
#include "tests/fuzz/targets.hpp"

namespace collsim {
namespace {

// The fuzzers start from these files, and what they find is added to them.
TEST(FuzzInputs, AreAcceptedOrRefusedAsTheirNamesSay) {
  for (const FuzzTarget& target : fuzz_targets()) {
    const auto folder = std::filesystem::path{"tests/fuzz/inputs"} / target.name;
    for (const auto& file : std::filesystem::directory_iterator{folder}) {
      const bool is_bad = file.path().filename().string().starts_with("bad-");
      EXPECT_EQ(target.accepts(InputFiles{}.bytes(file, {}, scenario_limit)), !is_bad)
          << file.path();
    }
  }
}

}  // namespace
}  // namespace collsim
