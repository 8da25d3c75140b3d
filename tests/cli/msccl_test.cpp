#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "configs/document/input_files.hpp"
#include "configs/importers/msccl/msccl_xml.hpp"
#include "configs/sweeps/grid.hpp"
#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// "i0" is chunk 0 of the input, and `after` a block and a step.
struct XmlStep {
  std::string type;
  std::string source = "i0";
  std::string target = "i0";
  int count = 1;
  std::pair<int, int> after{-1, -1};
};

struct XmlBlock {
  int send = -1;
  int receive = -1;
  std::vector<XmlStep> steps;
};

std::string msccl_xml(const std::string& coll, int chunks, bool in_place,
                      const std::vector<std::vector<XmlBlock>>& gpus) {
  std::string text = fmt::format(
      "<algo proto='LL' nchannels='1' coll='{}' nchunksperloop='{}' inplace='{:d}' ngpus='{}'>\n",
      coll, chunks, in_place, gpus.size());
  for (int rank = 0; const auto& blocks : gpus) {
    text += fmt::format("<gpu id='{}' s_chunks='2'>\n", rank++);
    for (int id = 0; const auto& [send, receive, steps] : blocks) {
      text += fmt::format("<tb id='{}' send='{}' recv='{}' chan='0'>\n", id++, send, receive);
      for (int at = 0; const auto& [type, source, target, count, after] : steps) {
        text += fmt::format(
            "<step s='{}' type='{}' srcbuf='{}' srcoff='{}' dstbuf='{}' dstoff='{}' cnt='{}' "
            "depid='{}' deps='{}'/>\n",
            at++, type, source[0], source.substr(1), target[0], target.substr(1), count,
            after.first, after.second);
      }
      text += "</tb>\n";
    }
    text += "</gpu>\n";
  }
  return text + "</algo>\n";
}

/// Both ranks take the same steps, towards each other.
std::string swapping_xml(const std::vector<XmlStep>& steps, int chunks = 1) {
  return msccl_xml("allreduce", chunks, true, {{{1, 1, steps}}, {{0, 0, steps}}});
}

std::string example_ring() { return InputFiles{}.text("configs/examples/own-algorithm.xml", {}); }

std::string altered(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string msccl_scenario(const std::string& op, int ranks) {
  return eight_gpus +
         fmt::format("collective: {{op: {}, algorithm: a.xml, size: 1 GB, ranks: 0-{}}}\n", op,
                     ranks - 1);
}

ProgramOutcome run_xml(const std::string& xml, const std::string& scenario,
                       std::vector<std::string> flags = {}) {
  const ScratchFolder folder;
  folder.write("a.xml", xml);
  flags.insert(flags.begin(), {"run", folder.write("s.yaml", scenario), "--json"});
  return call_program(flags);
}

double msccl_time(const ProgramOutcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result["check"]["status"], "pass");
  return result["time_s"];
}

std::string msccl_failure(const std::string& xml, int ranks = 2) {
  const auto outcome = run_xml(xml, msccl_scenario("all_reduce", ranks));
  EXPECT_EQ(outcome.status, 1);
  return outcome.err;
}

// At 50 GB/s, 1 GB takes 20 ms.
TEST(Msccl, RingTakesSixStepsOfAQuarter) {
  const std::string scenario = msccl_scenario("all_reduce", 4);
  const auto outcome = run_xml(example_ring(), scenario);
  EXPECT_NEAR(msccl_time(outcome), 6 * 0.005, 1e-9);
  EXPECT_NEAR(msccl_time(run_xml(example_ring(), scenario, {"--exact"})), 6 * 0.005, 1e-9);
  const auto read = nlohmann::json::parse(outcome.out)["msccl"];
  EXPECT_EQ(read["steps"], 4 * 7);
  EXPECT_EQ(read["chunks_sent"], 4 * 6);
}

TEST(Msccl, ScratchAndLocalStepsTakeNoTime) {
  const auto xml =
      swapping_xml({{"s", "i0", "i0", 2}, {"r", "i0", "s0", 2}, {"re", "s0", "i0", 2}}, 2);
  EXPECT_NEAR(msccl_time(run_xml(xml, msccl_scenario("all_reduce", 2))), 0.02, 1e-9);
}

TEST(Msccl, BlocksFindTheirPlacesAtAnySize) {
  const auto both = [](const std::string& coll, bool in_place, std::vector<XmlStep> first,
                       std::vector<XmlStep> second) {
    return msccl_xml(coll, 2, in_place, {{{1, 1, std::move(first)}}, {{0, 0, std::move(second)}}});
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"all_gather",
       both("allgather", true, {{"s"}, {"r", "i0", "o1"}}, {{"s"}, {"r", "i0", "o0"}})},
      {"reduce_scatter", both("reducescatter", true, {{"s", "i1"}, {"rrc", "i0", "o0"}},
                              {{"s", "i0"}, {"rrc", "i1", "o0"}})},
      {"all_to_all", both("alltoall", false, {{"s", "i1"}, {"r", "i0", "o1"}, {"cpy", "i0", "o0"}},
                          {{"s", "i0"}, {"r", "i0", "o0"}, {"cpy", "i1", "o1"}})}};
  for (const auto& [op, xml] : cases) {
    SCOPED_TRACE(op);
    EXPECT_NEAR(msccl_time(run_xml(xml, msccl_scenario(op, 2))), 0.01, 1e-9);
    // The larger block has 4 of the 7 elements.
    EXPECT_NEAR(msccl_time(run_xml(xml, msccl_scenario(op, 2),
                                   {"--set", "collective.size=28", "--show-steps"})),
                16 / 50e9, 1e-12);
  }
}

TEST(Msccl, ALongRowOfReceivesHoldsUpWhatFollows) {
  const auto xml = msccl_xml("allreduce", 20, true,
                             {{{1, 1, {{"s", "i0", "i0", 20}, {"r", "i0", "i0", 20}}}},
                              {{0, 0, {{"rrc", "i0", "i0", 20}, {"s", "i0", "i0", 20}}}}});
  EXPECT_NEAR(msccl_time(run_xml(xml, msccl_scenario("all_reduce", 2))), 0.04, 1e-9);
}

TEST(Msccl, LlPutsTwiceTheBytesOnTheWire) {
  const std::string scenario =
      "cluster: {nodes: 1, node: dgx-h100}\nlibrary: nccl\n"
      "collective: {op: all_reduce, algorithm: a.xml, size: 1 GB, ranks: 0-3}\n";
  const auto bytes_with = [&](const std::string& protocol) {
    const auto outcome = run_xml(altered(example_ring(), "Simple", protocol), scenario);
    return nlohmann::json::parse(outcome.out)["busiest_link"]["bytes"].get<double>();
  };
  EXPECT_NEAR(bytes_with("Simple"), 1.5e9, 10);
  EXPECT_NEAR(bytes_with("LL"), 3e9, 10);
}

TEST(Msccl, NamesTheFirstWrongRankAndChunk) {
  // Rank 0's first `rrs` passes on chunk 3.
  EXPECT_THAT(msccl_failure(altered(example_ring(), "\"rrs\"", "\"rcs\""), 4),
              HasSubstr("rank 0, chunk 3 of the output: the input of rank 0 is missing"));
  EXPECT_THAT(msccl_failure(swapping_xml({{"s"}, {"r", "i0", "s0"}, {"re", "s0"}, {"re", "s0"}})),
              HasSubstr("rank 0, chunk 0 of the output: the input of rank 1 is counted 2 times"));
  EXPECT_THAT(msccl_failure(swapping_xml({{"s", "i1"}, {"rrc"}}, 2)),
              HasSubstr("rank 0, block 0, step 1 (rrc) adds chunks that do not belong together"));
  EXPECT_THAT(msccl_failure(swapping_xml({{"s"}, {"rrc"}, {"s"}})), HasSubstr("never received"));
  EXPECT_THAT(msccl_failure(swapping_xml({{"s"}, {"rrc"}, {"s", "s0"}, {"r", "i0", "s0"}})),
              HasSubstr("step 2 (s): it sends a chunk that holds no input"));
}

TEST(Msccl, NamesADeadlocksCycle) {
  EXPECT_THAT(msccl_failure(swapping_xml({{"r", "i0", "s0"}, {"s"}, {"re", "s0"}})),
              HasSubstr("deadlock: rank 0, block 0, step 0 (r) waits for rank 1, block 0, step 1 "
                        "(s), which waits for rank 1, block 0, step 0 (r), which waits for rank 0, "
                        "block 0, step 1 (s), which waits for the first"));
  EXPECT_THAT(msccl_failure(swapping_xml({{"rrc"}})), HasSubstr("rank 1 never sends"));
}

TEST(Msccl, FindsARaceThatOneOrderHides) {
  const auto apart = [](std::pair<int, int> after) {
    const auto gpu = [&](int peer) {
      return std::vector<XmlBlock>{{peer, -1, {{"s"}}},
                                   {-1, peer, {{"rrc", "i0", "i0", 1, after}}}};
    };
    return msccl_xml("allreduce", 1, true, {gpu(1), gpu(0)});
  };
  EXPECT_THAT(msccl_failure(apart({-1, -1})), HasSubstr("chunk 0 of buffer i: a race"));
  EXPECT_NEAR(msccl_time(run_xml(apart({0, 0}), msccl_scenario("all_reduce", 2))), 0.02, 1e-9);
}

// What the symbols prove, real data must bear out; and nothing wrong may stop the timing.
TEST(Msccl, AlteredRingsAreRefusedFailedOrRight) {
  std::mt19937 random{7};
  const std::string ring = example_ring();
  for (int round = 0; round < 60; ++round) {
    std::string xml = ring;
    const std::size_t at = xml.find("off=\"", random() % (xml.size() - 200)) + 5;
    xml[at] = static_cast<char>('0' + random() % 4);
    const auto outcome =
        run_xml(xml, msccl_scenario("all_reduce", 4), {"--set", "collective.size=64"});
    EXPECT_EQ(outcome.status, parse_msccl(xml, {}).flaw.empty() ? 0 : 1) << round << outcome.err;
  }
}

TEST(Msccl, RefusesWhatDoesNotFit) {
  const auto refusal = [](const std::string& xml, const std::string& op, int ranks) {
    const auto outcome = run_xml(xml, msccl_scenario(op, ranks));
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(refusal(example_ring(), "all_gather", 4), HasSubstr("written for all_reduce"));
  EXPECT_THAT(refusal(example_ring(), "all_reduce", 8), HasSubstr("written for 4 GPUs"));
  EXPECT_THAT(refusal(swapping_xml({{"s", "i1"}}), "all_reduce", 2),
              AllOf(HasSubstr("a.xml:4:"), HasSubstr("chunk 1 of buffer i, which has 1")));
  EXPECT_THAT(refusal(example_ring().substr(0, 500), "all_reduce", 4), HasSubstr("well-formed"));
  EXPECT_THAT(refusal(swapping_xml({}, 4'000'000), "all_reduce", 2), HasSubstr("limit"));
}

TEST(Msccl, ItsFileIsAnInput) {
  const ScratchFolder folder;
  const std::string xml = folder.write("a.xml", example_ring());
  const std::string scenario = folder.write("s.yaml", msccl_scenario("all_reduce", 4));
  EXPECT_EQ(call_program({"run", scenario, "--links", xml}).status, 2);
  EXPECT_EQ(folder.read("a.xml"), example_ring());

  // As another MPI rank gets it, which reads no files.
  const std::string resolved = resolved_scenario(Document::load(scenario));
  std::filesystem::remove(xml);
  EXPECT_NEAR(msccl_time(call_on("run", resolved, {"--json"})), 0.03, 1e-9);
}

TEST(Msccl, ASweepNoticesAChangedFile) {
  const ScratchFolder folder;
  const std::string scenario = folder.write(
      "s.yaml", msccl_scenario("all_reduce", 2) + "sweep: {collective.algorithm: [a.xml, b.xml]}");
  const auto sweep = [&] {
    return call_program({"sweep", scenario, "--json", "--output", folder.path("store.db")});
  };
  folder.write("a.xml", swapping_xml({{"s"}, {"rrc"}}));
  folder.write("b.xml", swapping_xml({{"s"}, {"rrc"}}));
  EXPECT_THAT(sweep(), times_are({0.02, 0.02}));
  folder.write("b.xml", swapping_xml({{"s"}, {"rrc"}, {"s"}, {"r"}}));
  EXPECT_THAT(sweep(), times_are({0.02, 0.04}));
}

TEST(Msccl, StaysTheAlgorithmWhenALogReshapesTheCluster) {
  const std::string example = "configs/examples/own-algorithm.yaml";
  const ScratchFolder folder;
  const auto log =
      folder.write("four.log", call_program({"bench", example, "-b", "1M", "-e", "1M"}).out);
  const auto outcome = call_program({"bench", example, "--against", log, "--set", "cluster.nodes=2",
                                     "--set", "cluster.node={gpu: h100, gpus: 2}"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("msccl"));
}

TEST(Msccl, FailsWhatWouldHangOrBeRefusedOnAGpu) {
  const auto outcome_of = [](const std::string& xml) {
    return run_xml(xml, msccl_scenario("all_reduce", 2));
  };
  const std::vector<XmlStep> exchange{{"s"}, {"rrc"}};
  const std::vector<XmlStep> waiter{{.type = "nop", .after = {0, 0}}};
  const std::string waiting =
      msccl_xml("allreduce", 1, true, {{{1, 1, exchange}, {-1, -1, waiter}}, {{0, 0, exchange}}});
  const std::string late = altered(waiting, "type='s'", "hasdep='0' type='s'");
  EXPECT_EQ(outcome_of(late).status, 0) << "the block's next step signals";
  EXPECT_THAT(outcome_of(altered(late, "type='rrc'", "hasdep='0' type='rrc'")).err,
              HasSubstr("which has hasdep 0 and so never signals"));

  const auto with_steps = [&](std::size_t count) {
    std::vector<XmlStep> steps = exchange;
    steps.resize(count, {"nop"});
    return outcome_of(swapping_xml(steps));
  };
  EXPECT_EQ(with_steps(256).status, 0);
  EXPECT_THAT(with_steps(257).err, HasSubstr("refuses a block of 257 steps"));
  const auto with_count = [&](int count) {
    return outcome_of(swapping_xml({{"s", "i0", "i0", count}, {"rrc", "i0", "i0", count}}, count));
  };
  EXPECT_EQ(with_count(71).status, 0);
  EXPECT_THAT(with_count(72).err, HasSubstr("refuses a cnt of 72"));
  EXPECT_THAT(outcome_of(swapping_xml({{"s"}, {"r", "s0", "s0"}, {"ra", "s0", "i0"}})).err,
              HasSubstr("refuses the step type 'ra'"));
}

}  // namespace
}  // namespace collsim
