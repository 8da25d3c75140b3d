#include <fmt/format.h>

#include "sim/libraries/nccl/algorithms.hpp"
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;

RunResult run_nccl(const std::string& cluster, const std::string& keys,
                   const std::vector<std::string>& sets = {}) {
  return run_scenario(scenario_of(cluster + collective_line(keys), sets));
}

double bus_gigabytes(const RunResult& result) { return result.busbw.bytes_per_second / 1e9; }

TEST(Nccl, TheTunerGivesThePublishedEstimatesForEightH100s) {
  // Latency in us and algbw in GB/s, worked out from graph/tuning.cc.
  const auto result = run_nccl(pod("dgx-h100", 1), "op: all_reduce, size: 1 GB");
  const auto estimate = [&](Algorithm algorithm, Protocol protocol) {
    const auto found = std::ranges::find_if(result.candidates, [&](const Candidate& one) {
      return one.algorithm == algorithm && one.protocol == protocol;
    });
    return found->time.value().count() * 1e6;
  };
  const auto near = [](double latency, double algbw) {
    return DoubleNear(latency + 1e6 / algbw, 1e3 / algbw);
  };
  EXPECT_THAT(estimate(Algorithm::ring, Protocol::ll), near(15, 80.6));
  EXPECT_THAT(estimate(Algorithm::ring, Protocol::ll128), near(40.6, 189.3));
  EXPECT_THAT(estimate(Algorithm::ring, Protocol::simple), near(56, 205.7));
  EXPECT_THAT(estimate(Algorithm::nvls, Protocol::simple), near(25, 272));
  EXPECT_EQ(result.algorithm, Algorithm::nvls);
}

TEST(Nccl, ARingFillsEveryNicHoweverTheGpusShareThem) {
  for (int nics = 1; nics <= 7; ++nics) {
    const auto node = fmt::format("{{preset: dgx-h100, nics: {}}}", nics);
    const auto result = run_nccl(pod(node, 2), "op: all_reduce, algorithm: ring, size: 4 GiB",
                                 {"library.protocol=simple"});
    // 97% of 50 GB/s each.
    EXPECT_NEAR(bus_gigabytes(result) / nics, 48.5, 2) << nics << " NICs";
  }
}

TEST(Nccl, NvlsNeedsTwoRanksInEveryNodeAndOnceNeededThree) {
  const auto offers_nvls = [](const std::string& ranks, const std::string& version) {
    const auto result = run_nccl(pod("dgx-h100", 2), "op: all_reduce, size: 1 MB, ranks: " + ranks,
                                 {"library.version=" + version});
    return std::ranges::count(result.candidates, Algorithm::nvls_tree, &Candidate::algorithm) > 0;
  };
  EXPECT_FALSE(offers_nvls("0-8", "2.28"));
  EXPECT_TRUE(offers_nvls("0-9", "2.28"));
  EXPECT_FALSE(offers_nvls("0-9", "2.27"));
  EXPECT_TRUE(offers_nvls("0-10", "2.27"));
}

TEST(Nccl, EachVersionHasItsOwnTuner) {
  const auto choice = [](const std::string& version) {
    return run_nccl(pod("dgx-b200", 4), "op: all_reduce, size: 1 GiB",
                    {"library.version=" + version})
        .algorithm;
  };
  EXPECT_EQ(choice("2.27"), Algorithm::ring);
  EXPECT_EQ(choice("2.28"), Algorithm::ring);
  EXPECT_EQ(choice("2.30"), Algorithm::nvls_tree);
}

TEST(Nccl, PatServesOneRankANodeUpToMediumSizes) {
  const auto choice = [](const std::string& size, const std::string& version) {
    return run_nccl(pod("{gpu: h100, gpus: 1}", 64), "op: all_gather, size: " + size,
                    {"library.version=" + version})
        .algorithm;
  };
  EXPECT_EQ(choice("16 MiB", "2.30"), Algorithm::pat);
  EXPECT_EQ(choice("1 GiB", "2.30"), Algorithm::ring);
  EXPECT_EQ(choice("16 MiB", "2.22"), Algorithm::ring);
}

TEST(Nccl, PatTakesNoMean) {
  const auto choice = [](const std::string& reduction) {
    return run_nccl(pod("{gpu: h100, gpus: 1}", 64), "op: reduce_scatter, size: 16 MiB",
                    {"collective.reduction=" + reduction})
        .algorithm;
  };
  EXPECT_EQ(choice("sum"), Algorithm::pat);
  EXPECT_EQ(choice("mean"), Algorithm::ring);
}

TEST(Nccl, TakesItsOwnSpellings) {
  const auto run = [](const std::string& change) {
    return run_nccl(pod("dgx-h100", 2, "sharp: true"), "op: all_reduce, size: 8 MiB", {change});
  };
  EXPECT_EQ(run("library.algorithm=CollnetDirect").algorithm, Algorithm::sharp);
  EXPECT_EQ(run("library.algorithm=Tree;allreduce:Ring").algorithm, Algorithm::ring);
  EXPECT_EQ(run("library.protocol=^LL128,Simple").protocol, Protocol::ll);
  EXPECT_EQ(std::ranges::count(run("library.sharp=false").candidates, Algorithm::sharp,
                               &Candidate::algorithm),
            0);
}

TEST(Nccl, ChannelsLeaveNvlsItsOwn) {
  const std::string keys = "op: all_reduce, algorithm: nvls, size: 1 GiB";
  EXPECT_EQ(run_nccl(pod("dgx-h100", 1), keys, {"library.channels=2"}).time,
            run_nccl(pod("dgx-h100", 1), keys).time);
}

TEST(Nccl, SendsCrossTheNetworkWithoutAStepAtTheEndOfLl) {
  const auto seconds = [](int bytes) {
    return run_nccl(pod("{gpu: h100, gpus: 1}", 2), fmt::format("op: send_recv, size: {}", bytes))
        .time.count();
  };
  EXPECT_NEAR(seconds(16'384 + 16) / seconds(16'384), 1, 0.01);
}

TEST(Nccl, ChannelsAreAsNcclsSearchFindsThem) {
  const auto channels = [](const std::string& node, int nodes) {
    return run_nccl(pod(node, nodes), "op: all_gather, algorithm: ring, size: 1 GiB").channels;
  };
  EXPECT_EQ(channels("dgx-a100", 1), 24);
  EXPECT_EQ(channels("dgx-h100", 1), 24);
  EXPECT_EQ(channels("dgx-b200", 1), 32);
  EXPECT_EQ(channels("dgx-h100", 4), 16);
  // Ring LL takes a channel for each 4 KiB a rank.
  EXPECT_EQ(run_nccl(pod("dgx-h100", 1), "op: all_reduce, size: 96 KiB").channels, 3);
}

TEST(Nccl, TreeLatencyGrowsWithTheLogarithmAndRingLatencyLinearly) {
  const auto growth = [](const std::string& algorithm) {
    const auto time = [&](int nodes) {
      return run_nccl(pod("dgx-h100", nodes), "op: all_reduce, size: 8, algorithm: " + algorithm)
          .time;
    };
    return (time(32) - time(8)) / (time(8) - time(2));
  };
  EXPECT_NEAR(growth("auto"), 1, 0.1);
  EXPECT_NEAR(growth("ring"), 4, 0.1);
}

TEST(Nccl, LargeAllReducesReachTheBandwidthsThatHardwareShows) {
  const std::string large = "op: all_reduce, size: 8 GiB";
  // Bekman, Machine Learning Engineering: 367 by ring and 480 by NVLS.
  EXPECT_NEAR(bus_gigabytes(run_nccl(pod("dgx-h100", 1), large, {"library.nvls=false"})), 367, 10);
  EXPECT_NEAR(bus_gigabytes(run_nccl(pod("dgx-h100", 1), large)), 480, 12);
  // Eight NICs carry 400 GB/s, but two nodes' trees send each byte only once.
  EXPECT_GT(bus_gigabytes(run_nccl(pod("dgx-h100", 2), large)), 440);
  EXPECT_LT(bus_gigabytes(run_nccl(pod("dgx-h100", 8), large)), 400);
  EXPECT_NEAR(bus_gigabytes(run_nccl(pod("dgx-b200", 16, "sharp: true"), large)), 540, 30);
}

TEST(Nccl, AllToAllFallsOffACliffOnLeavingARack) {
  const std::string keys = "op: all_to_all, size: 1 GiB";
  // Half of the data must then cross a NIC of 50 GB/s.
  EXPECT_GT(bus_gigabytes(run_nccl(pod("gb200-nvl72", 18), keys)), 550);
  EXPECT_LT(bus_gigabytes(run_nccl(pod("gb200-nvl72", 36), keys)), 100);
}

TEST(Nccl, PxnKeepsTrafficOnItsRail) {
  const auto seconds = [](const std::string& pxn) {
    return run_nccl(pod("dgx-h100", 32, "oversubscription: 31"), "op: all_to_all, size: 256 MiB",
                    {"library.pxn=" + pxn})
        .time.count();
  };
  EXPECT_GT(seconds("false"), 10 * seconds("true"));
}

TEST(Nccl, QueuePairsEaseEcmpCollisions) {
  const auto seconds = [](int queue_pairs) {
    const std::string cluster = R"(cluster:
  nodes: 16
  node: dgx-h100
  network: {type: leaf_spine, nodes_per_leaf: 1, switch_ports: 16, bandwidth: 400 Gb/s}
)";
    return run_nccl(cluster, "op: all_gather, size: 1 GiB",
                    {fmt::format("library.queue_pairs={}", queue_pairs)})
        .time.count();
  };
  EXPECT_GT(seconds(1), 1.3 * seconds(32));
}

TEST(Nccl, OneThreadLaunchingManyGpusIsAFloor) {
  const auto seconds = [](const std::string& size, int gpus) {
    return run_nccl(
               pod("dgx-h100", 1), "op: all_reduce, size: " + size,
               {fmt::format("library.gpus_per_thread={}", gpus), "library.gpu.launch_per_gpu=5 us"})
        .time.count();
  };
  EXPECT_THAT(seconds("8", 8), about(40e-6));
  EXPECT_EQ(seconds("1 GiB", 8), seconds("1 GiB", 1));
}

TEST(Nccl, OneRankCopiesItsInput) {
  const auto seconds = [](const std::string& size) {
    return run_nccl(pod("{gpu: h100}", 1), "op: all_to_all, size: " + size,
                    {"library.gpu.copy_bandwidth=1000 GB/s"})
        .time.count();
  };
  EXPECT_THAT(seconds("3 GB") - seconds("1 GB"), about(2e-3));
}

TEST(Nccl, ARingRoundsAtEachHopAndNvlsOnlyOnce) {
  // 256 + 1 is 256 in bf16, and 256 + 7 lies halfway between 262 and 264, which is the even one.
  const auto sum_by = [](const std::string& algorithm) {
    const Scenario scenario =
        scenario_of(pod("dgx-h100", 1) +
                    collective_line("op: all_reduce, dtype: bf16, algorithm: " + algorithm +
                                    ", data: [[1], [256], [1], [1], [1], [1], [1], [1]]"));
    double sum = 0;
    decode(DataType::bf16,
           run_scenario(scenario, {.check = {.keep_outputs = true}}).check.outputs[0].data(), 1,
           &sum);
    return sum;
  };
  EXPECT_EQ(sum_by("ring"), 256);
  EXPECT_EQ(sum_by("nvls"), 264);
}

TEST(Nccl, AMeanScalesItsInputsFirst) {
  // The sum of 60,000s would overflow fp16.
  const auto result =
      run_nccl(pod("{gpu: h100, gpus: 2}", 1),
               "op: all_reduce, dtype: fp16, reduction: mean, data: [[6e4], [6e4]]");
  EXPECT_EQ(result.check.rounding.max_relative_error, 0);
}

TEST(Nccl, SaysWhyAForcedAlgorithmCannotRun) {
  const auto refusal = [](const std::string& cluster, const std::string& keys) -> std::string {
    try {
      run_nccl(cluster, "op: all_reduce, size: 1 MiB, " + keys);
    } catch (const InvalidConfig& error) {
      return error.what();
    }
    return "(ran)";
  };
  EXPECT_THAT(refusal(pod("dgx-a100", 1), "algorithm: nvls"), HasSubstr("Hopper"));
  EXPECT_THAT(refusal(pod("dgx-h100", 1), "algorithm: nvls, reduction: mean"),
              HasSubstr("no mean"));
  EXPECT_THAT(refusal(pod("dgx-h100", 2), "algorithm: nvls"), HasSubstr("sharp: true"));
  EXPECT_THAT(refusal(pod("dgx-h100", 2, "sharp: true"), "algorithm: sharp, dtype: fp8_e4m3"),
              HasSubstr("do not reduce fp8_e4m3"));
  EXPECT_THAT(refusal(pod("dgx-h100", 2, "sharp: {reductions: [max]}"), "algorithm: sharp"),
              HasSubstr("no sum"));
  EXPECT_THAT(refusal(pod("dgx-h100", 2), "algorithm: hierarchical"), HasSubstr("nccl has no"));
}

TEST(Nccl, SwitchSettingsBoundSharp) {
  const auto under = [](const std::string& sharp) {
    return fmt::format(
        "cluster: {{nodes: 4, node: dgx-b200, network: {{type: single_switch, "
        "bandwidth: 400 Gb/s, sharp: {}}}}}\n",
        sharp);
  };
  const std::string keys = "op: all_reduce, size: 8 GB";
  EXPECT_EQ(run_nccl(under("{trees: 8}"), keys).algorithm, Algorithm::sharp);
  EXPECT_NE(run_nccl(under("{trees: 7}"), keys).algorithm, Algorithm::sharp);
  // Each of eight heads hands in 1 GB.
  EXPECT_NEAR(run_nccl(under("{bandwidth: 10 GB/s}"), keys + ", algorithm: sharp").time.count(),
              0.1, 0.002);
}

std::string some_nccl_scenario(Dice& dice, Operation op, Algorithm algorithm) {
  const bool on_rails = algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree ||
                        algorithm == Algorithm::sharp;
  const bool whole_nodes = on_rails || algorithm == Algorithm::pat || dice.one_in(2);
  const bool is_pat = algorithm == Algorithm::pat;
  const int nodes =
      dice.between(is_pat || (on_rails && algorithm != Algorithm::nvls) ? 2 : 1, is_pat ? 13 : 5);
  const int gpus = is_pat ? 1 : dice.between(on_rails ? 3 : 1, 5);
  const bool own_nics = (on_rails && op != Operation::all_reduce) || dice.one_in(2);
  const int nics = own_nics ? gpus : dice.between(1, 2 * gpus);
  const int ranks = whole_nodes ? nodes * gpus : dice.between(1, nodes * gpus);
  const char* inside = on_rails || dice.one_in(2) ? "switch" : "mesh";
  std::string text =
      pod(fmt::format("{{gpu: h100, gpus: {}, nics: {}, interconnect: {}}}", gpus, nics, inside),
          nodes, dice.one_in(3) ? "sharp: true, switch_ports: 8, jitter: 1 us" : "sharp: true");
  const int most = dice.one_of(std::array{50, 50'000, 50'000'000});
  const int size = 4 * dice.between(0, most);
  const std::vector<int> order = dice.some_below(nodes * gpus, ranks);
  text += collective_line(fmt::format("op: {}, algorithm: {}, size: {}, ranks: [{}], root: {}",
                                      name_of(op), name_of(algorithm), size, fmt::join(order, ", "),
                                      has_root(op) ? dice.between(0, ranks - 1) : 0));
  if (dice.one_in(3)) text += fmt::format("library: {{channels: {}}}\n", dice.between(1, 9));
  return text + (dice.one_in(3) ? "faults: [{nic: node0.nic0, bandwidth: 30%}]\n" : "");
}

TEST(Nccl, EveryAlgorithmPassesItsCheckAndHasTheTimeOfItsEvents) {
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    const auto op = static_cast<Operation>(index);
    for (const Algorithm algorithm : nccl_algorithms(op)) {
      for (int round = 0; round < 20 && !HasFailure(); ++round) {
        Dice dice{hash_of(op, algorithm, round)};
        const std::string text = some_nccl_scenario(dice, op, algorithm);
        SCOPED_TRACE(text);
        const Scenario scenario = scenario_of(text);
        const RunResult result = run_scenario(scenario);
        EXPECT_EQ(result.check.status, CheckResult::Status::pass) << result.check.failure;
        const RunResult plain = run_scenario(scenario, {.check = {CheckMode::off}, .exact = true});
        EXPECT_NEAR(result.time / plain.time, 1, 1e-9);
      }
    }
  }
}

}  // namespace
}  // namespace collsim
