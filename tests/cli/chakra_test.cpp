#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <protozero/pbf_writer.hpp>
#include <random>

#include "configs/importers/chakra/traced_program.hpp"
#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct EtNode {
  std::uint64_t id = 0;
  ChakraType type = ChakraType::compute;
  std::vector<std::uint64_t> data;
  std::vector<std::uint64_t> control;
  std::uint64_t microseconds = 0;
  std::map<std::string, std::int64_t> attributes;
  std::string inputs;
};

using EtNodes = std::vector<EtNode>;

/// The metadata takes 8 bytes.
std::string et_bytes(const EtNodes& nodes) {
  std::string bytes = "\x07\x0a\x05" + std::string{"0.0.4"};
  for (const EtNode& node : nodes) {
    std::string record;
    protozero::pbf_writer writer{record};
    if (node.id != 0) writer.add_uint64(1, node.id);
    writer.add_enum(3, static_cast<int>(node.type));
    writer.add_packed_uint64(4, node.control.begin(), node.control.end());
    writer.add_packed_uint64(5, node.data.begin(), node.data.end());
    writer.add_uint64(7, node.microseconds);
    protozero::pbf_writer{writer, 8}.add_string(1, node.inputs);
    for (const auto& [name, value] : node.attributes) {
      protozero::pbf_writer attribute{writer, 10};
      attribute.add_string(1, name);
      attribute.add_int64(9, value);
    }
    protozero::add_varint_to_buffer(&bytes, record.size());
    bytes += record;
  }
  return bytes;
}

/// 20 ms at 50 GB/s.
constexpr std::int64_t et_gigabyte = 1'000'000'000;

EtNode et_work(std::uint64_t id, std::uint64_t ms, std::vector<std::uint64_t> data = {}) {
  return {.id = id, .data = std::move(data), .microseconds = ms * 1000};
}

/// An all-gather, in which each rank receives the input of each other.
EtNode et_gather(std::uint64_t id, std::vector<std::uint64_t> data = {}) {
  return {id,
          ChakraType::collective,
          std::move(data),
          {},
          0,
          {{"comm_type", 2}, {"comm_size", et_gigabyte}}};
}

EtNode et_message(std::uint64_t id, ChakraType type, std::int64_t peer, std::int64_t tag,
                  std::vector<std::uint64_t> data = {}) {
  return {id,
          type,
          std::move(data),
          {},
          0,
          {{type == ChakraType::send ? "comm_dst" : "comm_src", peer},
           {"comm_tag", tag},
           {"comm_size", et_gigabyte}}};
}

ProgramOutcome run_traces(const std::vector<std::string>& files,
                          const std::string& workload = "steps: {chakra: t/x}") {
  const ScratchFolder folder;
  for (std::size_t rank = 0; rank < files.size(); ++rank) {
    if (!files[rank].empty()) folder.write(fmt::format("t/x.{}.et", rank), files[rank]);
  }
  return call_program({"run", folder.write("s.yaml", eight_gpus + workload), "--json"});
}

nlohmann::json replayed(const ProgramOutcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out)["jobs"][0];
}

double replayed_ms(const ProgramOutcome& outcome) {
  return 1000 * replayed(outcome)["time_s"].get<double>();
}

TEST(Chakra, TimesComputeWithoutADurationByTheRoofline) {
  const std::string trace = et_bytes({{.attributes = {{"num_ops", 1'000'000'000'000}}},
                                      {.id = 1, .attributes = {{"tensor_size", et_gigabyte}}}});
  const auto timed = run_traces(
      {trace},
      "steps: {chakra: t/x, gpu: {like: h100, tflops: {bf16: 100}, matrix_efficiency: 0.5, "
      "memory_bandwidth: 1000 GB/s, memory_efficiency: 1, launch: 0}}");
  EXPECT_NEAR(replayed_ms(timed), 20 + 1, 1e-6);
  EXPECT_THAT(run_traces({trace}).err,
              HasSubstr("warning: the trace has compute nodes without a duration"));
}

TEST(Chakra, FindsThePeersOfPyTorchsSends) {
  const auto rank = [](ChakraType type, const std::string& call) {
    return et_bytes(
        {{.type = ChakraType::metadata, .inputs = R"(['[{"pg_name": "7", "ranks": [0, 1, 2]}]'])"},
         {.id = 1,
          .attributes = {{"is_cpu_op", 1}},
          .inputs = "[5, ['7', 'pp'], " + call + ", []]"},
         {2, type, {}, {1}, 3000, {{"comm_size", et_gigabyte}, {"pg_name", 7}}}});
  };
  const std::string sender = rank(ChakraType::send, "2, 'send'");
  const std::string idle = et_bytes({et_work(0, 1)});
  EXPECT_NEAR(replayed_ms(run_traces({sender, idle, rank(ChakraType::receive, "0, 'recv'")})), 20,
              1e-6);
  const auto unmatched = run_traces({sender, idle, idle});
  EXPECT_NEAR(replayed_ms(unmatched), 3, 1e-6);
  EXPECT_THAT(unmatched.err, HasSubstr("warning: the trace has sends and receives without"));
}

TEST(Chakra, ACollectiveWaitsForTheSlowestAndOverlapsWhatIsFree) {
  const auto rank = [](std::uint64_t ms) {
    return et_bytes({et_work(0, ms), et_gather(1, {0}), et_work(2, 15), et_work(3, 1, {1})});
  };
  const auto outcome = run_traces({rank(2), rank(5)});
  EXPECT_NEAR(replayed_ms(outcome), 5 + 20 + 1, 1e-6);
  EXPECT_EQ(replayed(outcome)["ranks"], 2);
  EXPECT_EQ(replayed(outcome)["chakra"]["nodes"], 8);
}

TEST(Chakra, OneTraceStandsForAllRanksOfAJob) {
  const std::string trace = et_bytes({et_gather(0)});
  EXPECT_NEAR(replayed_ms(run_traces({trace})), 7 * 20, 1e-6);
  const auto in_job = run_traces({trace}, "jobs: [{ranks: 4-7, steps: {chakra: t/x, ranks: 0-2}}]");
  EXPECT_NEAR(replayed_ms(in_job), 2 * 20, 1e-6);
  EXPECT_EQ(replayed(in_job)["chakra"]["assumptions"][0], "all 3 ranks behave as the one traced");
}

TEST(Chakra, GroupsComeFromTheirListOrTheirUse) {
  const auto in_group = [](std::int64_t name) {
    EtNode node = et_gather(1);
    node.attributes["pg_name"] = name;
    return node;
  };
  const EtNode list{
      .type = ChakraType::metadata,
      .inputs = R"(['[{"pg_name": "0", "ranks": []}, {"pg_name": "1", "ranks": [0, 2]}]'])"};
  EXPECT_NEAR(replayed_ms(run_traces({et_bytes({list, in_group(1)})})), 20, 1e-6);
  EXPECT_NEAR(replayed_ms(run_traces({et_bytes({list, in_group(0)})})), 7 * 20, 1e-6);
  const std::string three = et_bytes({in_group(3)});
  const std::string two = et_bytes({in_group(2)});
  EXPECT_NEAR(replayed_ms(run_traces({three, two, three, two, three})), 2 * 20, 1e-6);
}

TEST(Chakra, ARingThatSendsFirstDoesNotDeadlock) {
  using enum ChakraType;
  const std::string trace =
      et_bytes({et_message(0, send, 1, 0), et_message(1, receive, 7, 0, {0}), et_work(2, 3, {1}),
                et_message(3, send, 1, 0, {2}), et_message(4, receive, 7, 0, {3})});
  EXPECT_NEAR(replayed_ms(run_traces({trace})), 20 + 3 + 20, 1e-6);
}

TEST(Chakra, MessagesMatchByTag) {
  using enum ChakraType;
  const std::string sender = et_bytes({et_message(0, send, 1, 5), et_message(1, send, 1, 6, {0})});
  const auto receiver = [](std::int64_t first, std::int64_t second) {
    return et_bytes(
        {et_message(0, receive, 0, first), et_work(1, 30, {0}), et_message(2, receive, 0, second)});
  };
  EXPECT_NEAR(replayed_ms(run_traces({sender, receiver(5, 6)})), 20 + 30, 1e-6);
  EXPECT_NEAR(replayed_ms(run_traces({sender, receiver(6, 5)})), 40 + 30, 1e-6);
  EXPECT_THAT(run_traces({sender, receiver(5, 7)}).err,
              HasSubstr("tag 6, which is never received"));
}

TEST(Chakra, CountsWhatItLeavesOut) {
  EtNode on_cpu{0, ChakraType::collective, {}, {99}, 2000, {{"is_cpu_op", 1}}};
  const EtNode controlled{.id = 1, .control = {0}, .microseconds = 3000};
  const auto outcome = run_traces({et_bytes({controlled, on_cpu, et_work(2, 1, {98})})});
  const auto read = replayed(outcome)["chakra"];
  EXPECT_NEAR(replayed_ms(outcome), 2 + 3 + 1, 1e-6);
  EXPECT_EQ(read["control_dependencies"], 2);
  EXPECT_EQ(read["dangling_control_dependencies"], 1);
  EXPECT_EQ(read["dangling_data_dependencies"], 1);
  EXPECT_EQ(read["not_modelled"]["CPU-side communication nodes, which take their recorded time"],
            1);

  // Data, from the GPU's node to the CPU's, now runs against control.
  on_cpu.data = {1};
  const auto against = run_traces({et_bytes({controlled, on_cpu})});
  EXPECT_NEAR(replayed_ms(against), 3 + 2, 1e-6);
  EXPECT_THAT(against.out, HasSubstr("against the order of data"));
}

TEST(Chakra, PointsOutCollectivesThatAreNotTiedToKernels) {
  const EtNode launch{.microseconds = 1000, .attributes = {{"is_cpu_op", 1}}};
  const auto two_ranks = [&](std::uint64_t gather_after, std::uint64_t last_after) {
    const std::string trace = et_bytes(
        {launch, et_work(1, 30, {0}), et_gather(2, {gather_after}), et_work(3, 5, {last_after})});
    return run_traces({trace, trace});
  };
  const auto loose = two_ranks(0, 1);
  EXPECT_NEAR(replayed_ms(loose), 1 + 30 + 5, 1e-6);
  EXPECT_EQ(replayed(loose)["chakra"]["not_modelled"],
            nlohmann::json({{"collectives that wait only for the CPU, so may start too early", 2},
                            {"collectives that no node waits for, so overlap all later work", 2}}));

  const auto tied = two_ranks(1, 2);
  EXPECT_NEAR(replayed_ms(tied), 1 + 30 + 20 + 5, 1e-6);
  EXPECT_TRUE(replayed(tied)["chakra"]["not_modelled"].empty());
}

TEST(Chakra, ReadsPyTorchsWholeListOfGroups) {
  EtNode gather = et_gather(1);
  gather.attributes["pg_name"] = 4;
  const EtNode list{
      .type = ChakraType::metadata,
      .inputs = R"(['[{"pg_name": "0", "pg_desc": "default_pg", "backend_config": "cuda:nccl", )"
                R"("ranks": [], "group_size": 8, "group_count": 5}, {"pg_name": "4", )"
                R"("pg_desc": "undefined", "backend_config": "cuda:nccl", "ranks": [0, 1, 2, 3], )"
                R"("group_size": 4, "group_count": 5}]'])"};
  EXPECT_NEAR(replayed_ms(run_traces({et_bytes({list, gather})})), 3 * 20, 1e-6);
}

TEST(Chakra, RefusesWithTheFileAndTheOffset) {
  const auto refusal = [](const std::vector<std::string>& files) {
    const auto outcome = run_traces(files);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  const std::string whole = et_bytes({et_gather(0)});
  EXPECT_THAT(refusal({whole, whole.substr(0, whole.size() - 1)}),
              AllOf(HasSubstr("x.1.et"), HasSubstr("at byte 8: the file is cut short")));
  EXPECT_THAT(refusal({et_bytes({}) + "\x02\xff\xff"}),
              HasSubstr("at byte 8: this record is corrupt"));
  EXPECT_THAT(refusal({whole, "", whole}), HasSubstr("x.1.et"));
  EXPECT_THAT(refusal({whole, et_bytes({et_work(0, 1)})}), HasSubstr("never join"));
  EXPECT_THAT(refusal({et_bytes({et_work(0, 1, {1}), et_work(1, 1, {0})})}),
              HasSubstr("its own data"));
  EXPECT_THAT(refusal({et_bytes({et_work(4, 1), et_work(4, 1)})}), HasSubstr("id of an earlier"));
  EXPECT_THAT(refusal(std::vector(9, whole)), HasSubstr("has 9 ranks, and is given 8 GPUs"));
}

TEST(Chakra, DamageIsOnlyEverBadInput) {
  const std::string whole =
      et_bytes({et_gather(0), et_message(1, ChakraType::send, 1, 0, {0}),
                et_message(2, ChakraType::receive, 1, 0), et_work(3, 1, {2})});
  std::mt19937 random{3};
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = whole;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    EXPECT_NO_THROW(complaint_of([&] {
      program_from_traces(std::array{parse_chakra(bytes, {})}, 2);
    })) << round;
  }
}

}  // namespace
}  // namespace collsim
