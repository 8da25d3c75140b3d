#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

// Both flows leave "=a" at half its rate. The short one has left at 2 ms, and the other at 3.
const std::string two_flows_from_one = R"(
cluster:
  gpus: ["=a", "b;\"", c]
  switches: [s]
  links:
    - {between: ["=a", s], bandwidth: 1 GB/s, latency: 1 us}
    - {between: ["b;\"", s], bandwidth: 1 GB/s}
    - {between: [c, s], bandwidth: 1 GB/s}
flows:
  - {from: "=a", to: "b;\"", size: 1 MB}
  - {from: "=a", to: c, size: 2 MB}
)";

std::string file_written_by(const std::string& flag, const std::string& yaml) {
  const ScratchFolder folder;
  const auto outcome = call_on("run", yaml, {flag, folder.path("out")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return folder.read("out");
}

/// By phase.
std::map<std::string, std::vector<nlohmann::json>> trace_events_of(const std::string& yaml) {
  std::map<std::string, std::vector<nlohmann::json>> events;
  const auto trace = nlohmann::json::parse(file_written_by("--trace", yaml));
  for (const auto& event : trace.at("traceEvents")) events[event.at("ph")].push_back(event);
  return events;
}

TEST(Links, GiveBytesAndLoadAndKeepNamesAsText) {
  const std::string table = file_written_by("--links", two_flows_from_one);
  EXPECT_THAT(table, HasSubstr("\n'=a,s,network,1000000000,3000000,0.999667\n"));  // 3 of 3.001 ms
  EXPECT_THAT(table, HasSubstr("\ns,\"b;\"\"\",network,1000000000,1000000,0.333222\n"));
  EXPECT_THAT(table, HasSubstr("\nc,s,network,1000000000,0,0\n"));
}

TEST(Links, AdaptiveRoutingLoadsEverySpineAlike) {
  const std::string table = file_written_by("--links", R"(
cluster:
  gpus: [a, b]
  switches: [x, y, "s[0-3]"]
  links:
    - {between: [a, x], bandwidth: 1 GB/s}
    - {between: [b, y], bandwidth: 1 GB/s}
    - {between: [x, "s[0-3]"], bandwidth: 1 GB/s}
    - {between: [y, "s[0-3]"], bandwidth: 1 GB/s}
  routing: adaptive
flows: [{from: a, to: b, size: 4 MB}])");
  for (const std::string spine : {"s0", "s1", "s2", "s3"}) {
    EXPECT_THAT(table, HasSubstr("\nx," + spine + ",network,1000000000,1000000,0.25\n"));
    EXPECT_THAT(table, HasSubstr("\n" + spine + ",y,network,1000000000,1000000,0.25\n"));
    EXPECT_THAT(table, HasSubstr("\ny," + spine + ",network,1000000000,0,0\n"));
  }
}

TEST(Trace, OverlappingTransfersGetTracksArrowsAndACounter) {
  auto events = trace_events_of(two_flows_from_one);
  std::map<int, double> sends;  // by thread
  for (const auto& slice : events["X"]) {
    if (slice["cat"] == "send") sends[slice["tid"]] = slice["dur"];
  }
  EXPECT_THAT(sends, ElementsAre(Pair(::testing::_, 2000), Pair(::testing::_, 3000)));
  std::map<int, double> arrow_ends;
  for (const auto& end : events["f"]) arrow_ends[end["id"]] = end["ts"];
  ASSERT_EQ(events["s"].size(), 2);
  EXPECT_EQ(arrow_ends.at(events["s"][0]["id"]), 2000);
  EXPECT_EQ(arrow_ends.at(events["s"][1]["id"]), 3000);
  std::map<double, int> on_link;
  for (const auto& count : events["C"]) {
    if (count["name"] == "=a -> s") on_link[count["ts"]] = count["args"]["messages"];
  }
  EXPECT_THAT(on_link, ElementsAre(Pair(0, 2), Pair(2000, 1), Pair(3000, 0)));
}

TEST(Trace, StepsKeepEveryMessageAndNoTrackOverlaps) {
  auto events = trace_events_of(R"(
cluster:
  nodes: 2
  node: {gpus: 2, nvlink: {bandwidth: 100 GB/s}}
  network: {type: single_switch, bandwidth: 7 GB/s, latency: 3 us, jitter: 1 us}
steps:
  - {name: layer, compute: 1 ms}
  - collective: {op: all_reduce, algorithm: ring, size: 4 kB}
  - collective: {op: all_to_all, algorithm: naive, size: 4 kB}
iterations: 2)");
  EXPECT_EQ(events["s"].size(), 2 * (4 * 6 + 4 * 3));
  std::map<int, std::int64_t> free_from;  // by thread, in nanoseconds
  std::map<int, int> layers;              // by process
  for (const auto& slice : events["X"]) {
    const std::int64_t start = std::llround(1000 * slice["ts"].get<double>());
    EXPECT_GE(start, free_from[slice["tid"]]);
    free_from[slice["tid"]] = start + std::llround(1000 * slice["dur"].get<double>());
    if (slice["name"] == "layer" && slice["dur"] == 1000) ++layers[slice["pid"]];
  }
  EXPECT_THAT(layers, ElementsAre(Pair(1, 4), Pair(2, 4)));
}

TEST(Trace, AnArrowStartsBeforeItEndsThoughAtOneTime) {
  const auto trace = nlohmann::json::parse(file_written_by("--trace", R"(
cluster: {gpus: [a, b], links: [{between: [a, b], bandwidth: 100 GB/s}]}
flows: [{from: a, to: b, size: 1 B}, {from: b, to: a, size: 1 B}])"));
  std::set<int> started;
  std::vector<bool> found_start;
  for (const auto& event : trace.at("traceEvents")) {
    if (event["ph"] == "s") started.insert(event["id"].get<int>());
    if (event["ph"] == "f") found_start.push_back(started.contains(event["id"].get<int>()));
  }
  EXPECT_THAT(found_start, ElementsAre(true, true));
}

TEST(Trace, TimesSurviveAReaderThatTruncates) {
  // In doubles, 1.001 * 1000 is just under 1001.
  auto events = trace_events_of(R"(
cluster: {gpus: [a, b], links: [{between: [a, b], bandwidth: 1 GB/s}]}
flows: [{from: a, to: b, size: 1001 B}])");
  ASSERT_EQ(events["f"].size(), 1);
  const double nanoseconds = 1000 * events["f"][0]["ts"].get<double>();
  EXPECT_EQ(std::trunc(nanoseconds), 1001);
  EXPECT_EQ(std::round(nanoseconds), 1001);
}

/// The names of the tracks that hold a GPU's own time.
std::set<std::string> work_tracks(const std::string& trace) {
  std::set<std::string> names;
  for (const auto events = nlohmann::json::parse(trace).at("traceEvents");
       const auto& event : events) {
    if (event.at("name") != "thread_name") continue;
    if (const std::string name = event.at("args").at("name"); name.ends_with(" work"))
      names.insert(name);
  }
  return names;
}

const std::string long_steps = R"(
cluster: {nodes: 512, network: {type: single_switch, bandwidth: 1 GB/s}}
steps: [{repeat: 200, steps: [{compute: 1 ms}, {collective: {op: all_reduce, algorithm: ring, size: 2048 kB}}]}]
faults: [{rank: 300, slowdown: 2}])";

TEST(Trace, ALargeOneHoldsTheOperationsOfTheRanksThatMatter) {
  const ScratchFolder folder;
  const auto outcome =
      call_on("run", long_steps, {"--trace", folder.path("t.json"), "--check", "off"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("--trace-ranks"), HasSubstr("single messages")));
  EXPECT_THAT(work_tracks(folder.read("t.json")),
              ElementsAre("node0.gpu0 work", "node300.gpu0 work"));
}

TEST(Trace, HoldsTheRanksThatAreAskedFor) {
  const ScratchFolder folder;
  const auto run = [&](const std::string& ranks) {
    return call_on("run", long_steps,
                   {"--trace", folder.path("t.json"), "--trace-ranks", ranks, "--check", "off"});
  };
  EXPECT_EQ(run("4-5,64").status, 0);
  EXPECT_THAT(work_tracks(folder.read("t.json")),
              ElementsAre("node4.gpu0 work", "node5.gpu0 work", "node64.gpu0 work"));
  EXPECT_EQ(run("512").status, 2);
  EXPECT_THAT(call_on("run", long_steps, {"--trace-ranks", "0"}).err, HasSubstr("needs a trace"));
}

TEST(RunOutputs, AddOnlyThePagesFindingsToWhatIsPrinted) {
  const ScratchFolder folder;
  const std::string plain = call_on("run", ring_of_1_gb).out;
  EXPECT_EQ(call_on("run", ring_of_1_gb, {"--trace", folder.path("r.json")}).out, plain);
  EXPECT_THAT(call_on("run", ring_of_1_gb, {"--report", folder.path("r.html")}).out,
              testing::AllOf(HasSubstr("The largest part of"),
                             testing::EndsWith(plain.substr(plain.find("\n  cluster")))));
}

TEST(RunOutputs, OverwriteNeitherAnInputNorEachOther) {
  const ScratchFolder folder;
  const std::string input = folder.write("s.yaml", ring_of_1_gb);
  std::filesystem::create_symlink("out", folder.path("alias"));
  for (const std::string flag : {"--report", "--trace", "--links"}) {
    EXPECT_THAT(call_program({"run", input, flag, input}).err, HasSubstr("it is an input"));
    EXPECT_THAT(
        call_program({"run", input, "--timings", folder.path("./out"), flag, folder.path("alias")})
            .err,
        HasSubstr("--timings writes the same file"));
  }
  EXPECT_EQ(folder.read("s.yaml"), ring_of_1_gb);
  EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

}  // namespace
}  // namespace collsim
