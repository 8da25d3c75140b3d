// Each fast path is held to the plain event path.
#include "sim/fast_path/equal_connections.hpp"
#include "sim/fast_path/recurrence.hpp"
#include "sim/libraries/ideal/ideal.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

void expect_same_as_events(const std::string& text) {
  SCOPED_TRACE(text);
  const Scenario scenario = scenario_of(text);
  RunOptions options{.check = {.mode = CheckMode::off}, .fidelity = Fidelity::messages};
  const RunResult quick = run_scenario(scenario, options);
  options.exact = true;
  const RunResult plain = run_scenario(scenario, options);
  // A rate that differs in its last bit can round a message to the next picosecond.
  const double slack = plain.time.count() * 1e-9 + 1e-12 * std::min(plain.messages, 100L);
  ASSERT_EQ(quick.timings.size(), plain.timings.size());
  for (std::size_t iteration = 0; iteration < plain.timings.size(); ++iteration) {
    for (std::size_t rank = 0; rank < plain.timings[iteration].size(); ++rank) {
      ASSERT_NEAR(Seconds{quick.timings[iteration][rank].end}.count(),
                  Seconds{plain.timings[iteration][rank].end}.count(), slack)
          << "iteration " << iteration << ", rank " << rank;
    }
  }
  ASSERT_EQ(quick.busiest_link.has_value(), plain.busiest_link.has_value());
  if (!plain.busiest_link) return;
  EXPECT_NEAR(quick.busiest_link->bytes.count, plain.busiest_link->bytes.count, 1);
}

std::string some_faults(Dice& dice, int nodes) {
  const int node = dice.between(0, nodes - 1);
  const std::vector<std::string> faults{
      "",
      "",
      fmt::format("{{node: {}, delay: 30 us}}", node),
      fmt::format("{{rank: {}, delay: {{distribution: uniform, max: 20 us}}}}", node),
      fmt::format("{{node: {}, pause: 7 us, every: 30 us}}", node),
      fmt::format("{{nic: node{}.nic0, bandwidth: 40%}}", node),
      fmt::format("{{nic: node{}.nic0, latency: 9 us}}", node),
      fmt::format("{{nic: node{}.nic0, jitter: 1 us}}", node),
      fmt::format("{{nic: node{}.nic0, bandwidth: 50%, start: 80 us}}", node)};
  return fmt::format("faults: [{}]\n", dice.one_of(faults));
}

std::string some_cluster(Dice& dice, int nodes) {
  const std::vector<std::string> networks{"single_switch", "rail_optimized",
                                          "leaf_spine, nodes_per_leaf: 2, oversubscription: 2"};
  const std::string network = dice.one_of(networks);
  const char* jitter = dice.one_in(4) ? "300 ns" : "0";
  const int gpus = dice.one_of(std::array{1, 1, 2, 4});
  return fmt::format(R"(cluster:
  nodes: {}
  node: {{gpu: h100, gpus: {}}}
  network: {{type: {}, bandwidth: 50 GB/s, latency: 1 us, jitter: {}, sharp: true}}
  routing: adaptive
)",
                     nodes, gpus, network, jitter) +
         some_faults(dice, nodes);
}

TEST(FastPaths, GiveTheTimesOfEventsUnderTheIdealLibrary) {
  for (int round = 0; round < 600 && !HasFailure(); ++round) {
    Dice dice{hash_of(round)};
    const auto op = static_cast<Operation>(dice.one_in(3) ? 0 : dice.between(0, 8));
    const Algorithm algorithm = dice.one_of(ideal_algorithms(op));
    const int size = dice.one_in(2) ? 1'920'000 : 4 * dice.between(1000, 500'000);
    const int chunk = size / 4 / dice.one_of(std::array{1, 8, 25, 64, 400}) * 4;
    const int iterations = dice.one_of(std::array{1, 1, 2, 5});
    expect_same_as_events(some_cluster(dice, dice.between(2, 6)) + "library: ideal\n" +
                          collective_line(fmt::format(
                              "op: {}, algorithm: {}, size: {}, chunk_size: {}, iterations: {}",
                              name_of(op), name_of(algorithm), size, chunk, iterations)));
  }
}

TEST(FastPaths, AWideRingWithALateRankGivesTheTimesOfEvents) {
  expect_same_as_events(pod("dgx-h100", 64, "latency: 1 us, jitter: 100 ns") +
                        R"(library: {name: nccl, protocol: ll128}
collective: {op: all_gather, algorithm: ring, size: 32 MiB}
faults: [{rank: 77, delay: 100 us}])");
}

/// A ring's routed schedule, with all ranks there from the start.
struct RoutedRing {
  explicit RoutedRing(const std::string& text)
      : scenario{scenario_of(text)}, schedule{ideal_schedule(scenario, Algorithm::ring)} {}

  Scenario scenario;
  Schedule schedule;
  ReducedTopology topology{
      *scenario.cluster,
      {.links =
           scenario.faults.links.empty() ? std::vector<LinkId>{} : scenario.faults.links[0].links}};
  Network network{topology, scenario.faults.links, {}};
  RoutedSchedule routed = route_schedule(network, schedule, {1, 0}, {});
  std::vector<ConnectionStart> starts = std::vector<ConnectionStart>(routed.size());
};

TEST(FastPaths, AnEvenRingFoldsIntoOneLineAndASlowLinkUnfoldsIt) {
  const std::string text = on_one_switch(50) + collective_line("op: all_reduce, size: 1 GB");
  const RoutedRing even{text};
  EXPECT_EQ(fold(even.routed, even.starts).routed.size(), 1);
  const RoutedRing uneven{text + "faults: [{link: [g7, leaf], bandwidth: 50%}]"};
  EXPECT_EQ(fold(uneven.routed, uneven.starts).routed.size(), 50);
}

TEST(FastPaths, ASteadyStretchIsSkipped) {
  // A million chunks of 0.1 us down a chain: each of two more hops adds a chunk and a latency.
  const RoutedRing chain{on_one_switch(4, "latency: 1 us") +
                         collective_line("op: broadcast, size: 1 GB, chunk_size: 1000")};
  Recurrence recurrence = Recurrence::of(chain.routed).value();
  const auto times_by_connection = recurrence.run(chain.starts);
  EXPECT_EQ(times_by_connection.back().arrived, std::chrono::nanoseconds{100'002'000 + 2 * 2'100});
  EXPECT_LT(recurrence.work(), 1000);
}

TEST(FastPath, TimesChannelsOneByOneAsEventsDoTogether) {
  const Scenario scenario =
      scenario_of(pod("dgx-h100", 32, "jitter: 50 ns") +
                  collective_line("op: all_gather, algorithm: ring, size: 512 MiB") +
                  "faults: [{rank: 3, delay: 1 ms}]\n");
  const RunResult quick =
      run_scenario(scenario, {.check = {CheckMode::off}, .fidelity = Fidelity::messages});
  const RunResult exact = run_scenario(scenario, {.check = {CheckMode::off}, .exact = true});
  EXPECT_THAT(finishes_of(quick),
              testing::Pointwise(testing::DoubleNear(1e-9), finishes_of(exact)));
}

}  // namespace
}  // namespace collsim
