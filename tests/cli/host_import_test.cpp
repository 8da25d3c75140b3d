#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string imported_host(const std::string& name) {
  const auto outcome = call_program({"import", "tests/fuzz/inputs/host/" + name});
  EXPECT_EQ(call_on("topology", outcome.out).status, 0) << outcome.err;
  return outcome.out;
}

TEST(HostImport, ReadsNcclsTopology) {
  EXPECT_THAT(imported_host("nccl.xml"),
              AllOf(HasSubstr("gpu: a100"), HasSubstr("gpus: 2"), HasSubstr("generation: 4"),
                    HasSubstr("lanes: 8"), HasSubstr("200 Gb/s")));
}

TEST(HostImport, ReadsTheMatrixOfNvidiaSmi) {
  EXPECT_THAT(
      imported_host("nvidia-smi.txt"),
      AllOf(HasSubstr("gpus: 2"), HasSubstr("interconnect: pcie"), HasSubstr("path: root")));
}

}  // namespace
}  // namespace collsim
