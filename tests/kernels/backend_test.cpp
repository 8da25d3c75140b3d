#include "kernels/cpu/cpu_backend.hpp"
#include "tests/kernels/backend_suite.hpp"

namespace collsim {
namespace {

BackendUnderTest cpu_with(const char* name, InstructionSet set) {
  return {name, [set] {
            if (set > best_instruction_set()) {
              throw BackendUnavailable("this processor lacks the instructions");
            }
            return make_cpu_backend(set);
          }};
}

INSTANTIATE_TEST_SUITE_P(
    Machine, BackendSuite,
    testing::Values(cpu_with("baseline", InstructionSet::baseline),
                    cpu_with("avx2", InstructionSet::avx2),
                    cpu_with("avx512", InstructionSet::avx512),
                    BackendUnderTest{"cuda", [] { return make_backend(BackendChoice::cuda); }}),
    testing::PrintToStringParamName());

TEST(MakeBackend, IsCudaExactlyWhereItCanBeForced) {
  const std::string automatic(make_backend(BackendChoice::automatic)->name());
  try {
    EXPECT_EQ(make_backend(BackendChoice::cuda)->name(), automatic);
    EXPECT_EQ(automatic, "cuda");
  } catch (const BackendUnavailable& reason) {
    EXPECT_EQ(automatic, "cpu");
    EXPECT_NE(std::string(reason.what()).find("CUDA"), std::string::npos);
  }
}

}  // namespace
}  // namespace collsim
