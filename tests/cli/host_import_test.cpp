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

nlohmann::json imported(const std::string& text, const std::vector<std::string>& flags = {}) {
  return json_of("import", text, flags);
}

const std::string two_pairs = R"(	GPU0	GPU1	GPU2	GPU3
GPU0	X	SYS	NV12	SYS
GPU1	SYS	X	SYS	NV12
GPU2	NV12	SYS	X	SYS
GPU3	SYS	NV12	SYS	X
)";

TEST(HostImport, KeepsBridgedPairs) {
  const std::string cluster = imported(two_pairs)["cluster"];
  const auto bus_rate = [&](const std::string& ranks) -> double {
    return json_of("run", cluster + "collective: {op: all_reduce, size: 4 GiB, ranks: " + ranks +
                              "}")["busbw_bytes_per_s"];
  };
  // As measured on such a host (NVIDIA/nccl-tests issue 178).
  EXPECT_NEAR(bus_rate("[0, 2]"), 208e9, 208e9 * 0.15);
  EXPECT_NEAR(bus_rate("[0, 1, 2]"), 20e9, 20e9 * 0.3);
}

TEST(HostImport, NamesAGpuThatHasLostNvlinkAndGuessesNoModel) {
  const auto result =
      imported("\tGPU0\tGPU1\tGPU2\nGPU0\tX\tSYS\tNV18\nGPU1\tSYS\tX\tSYS\nGPU2\tNV18\tSYS\tX\n");
  EXPECT_EQ(result["irregularities"][0]["parts"].size(), 1);
  EXPECT_EQ(result["irregularities"][0]["parts"][0]["name"], "node0.gpu1");
  EXPECT_THAT(result["cluster"].get<std::string>(), testing::Not(HasSubstr("node: {gpu:")));
}

TEST(HostImport, ADumpOfSeveralHostsIsSeveralHosts) {
  const auto host = [](const std::string& hash) {
    return "<cpu host_hash='" + hash +
           "' arch='arm64'><pci busid='1'><gpu sm='100'><nvlink count='18' "
           "tclass='0x068000'/></gpu></pci></cpu>";
  };
  EXPECT_THAT(imported("<system>" + host("a") + host("b") + host("c") + "</system>")["cluster"]
                  .get<std::string>(),
              AllOf(HasSubstr("nodes: 3"), HasSubstr("gpu: gb200"),
                    HasSubstr("nodes_per_nvlink_domain: 3")));
  EXPECT_THAT(call_on("import", "<system>" + host("a") + host("b") + host("b") + "</system>").err,
              HasSubstr("the host 'b' has other GPUs than the first"));
}

TEST(HostImport, AssumedUplinksAreNoIrregularity) {
  EXPECT_THAT(imported("SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=c "
                       "Nodes=n5\nSwitchName=s Switches=a,b,c\n")["irregularities"],
              testing::IsEmpty());
}

TEST(HostImport, IsSuggestedForAForeignFile) {
  for (const std::string& text : {two_pairs, std::string{"SwitchName=a Nodes=n[1-2]\n"}})
    EXPECT_THAT(call_on("topology", text).err, HasSubstr("collsim import"));
}

TEST(LoggedAdapters, ConfineThePrediction) {
  const ScratchFolder folder;
  const auto predicted = [&](const std::string& adapters) -> double {
    const std::string log =
        folder.write("a.log", "+ export NCCL_ALGO=Ring NCCL_IB_HCA=" + adapters + R"(
#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
#   (B)  (elements)  (us)  (GB/s)  (GB/s)  (us)  (GB/s)  (GB/s)
 8000000000 2000000000 float sum -1 625000 12.80 24.00 0 625000 12.80 24.00 0
)");
    return json_of(
        "bench",
        "cluster: {nodes: 2, node: dgx-a100, network: {type: rail_optimized, bandwidth: 200 Gb/s}}",
        {"--against", log})["rows"][0]["time_s"];
  };
  // One adapter carries 24 GB/s of a ring's 15 GB.
  EXPECT_NEAR(predicted("mlx5_0:1"), 0.625, 0.03);
  EXPECT_LT(predicted("mlx5"), 0.625 / 4);
}

TEST(NvlinkGroups, ALostGpuDoesNotSlowThoseOnTheSwitch) {
  const auto time = [](const std::string& groups) -> double {
    return json_of(
        "run",
        "cluster: {nodes: 1, node: {preset: dgx-h100" + groups +
            "}}\n"
            "collective: {op: all_reduce, size: 4 GiB, ranks: [0, 1], algorithm: ring}")["time_s"];
  };
  EXPECT_NEAR(time(", nvlink_groups: [[0, 1, 2, 3, 4, 6, 7]]") / time(""), 1, 0.01);
}

}  // namespace
}  // namespace collsim
