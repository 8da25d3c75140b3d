#include "sim/studies/explain/explanation.hpp"
#include "sim/studies/run/prepare.hpp"
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

// Both timing models, on every kind of workload under every kind of fault.
// --gtest_random_seed draws other cases.

constexpr int gpus_a_node = 4;

std::string any_cluster(Dice& dice, int nodes, bool has_jitter, bool is_hashed) {
  const std::string network =
      dice.one_of(std::array{"rail_optimized", "leaf_spine, nodes_per_leaf: 2",
                             "leaf_spine, nodes_per_leaf: 2, oversubscription: 2"});
  const std::string gpu = dice.one_of(std::array{"h100", "a100", "h100, nics: 2"});
  const int rate = dice.one_of(std::array{100, 400});
  const bool has_sharp = dice.one_in(3);
  return fmt::format(R"(cluster:
  nodes: {}
  node: {{gpus: {}, gpu: {}}}
  network: {{type: {}, bandwidth: {} Gb/s, latency: 1 us, jitter: {}, sharp: {}}}
  routing: {}
library: {}
)",
                     nodes, gpus_a_node, gpu, network, rate, has_jitter ? "300 ns" : "0", has_sharp,
                     is_hashed ? "ecmp" : "adaptive", dice.one_in(4) ? "ideal" : "nccl");
}

std::string any_collective(Dice& dice) {
  const std::string op =
      dice.one_of(std::array{"all_reduce", "all_reduce", "all_gather", "reduce_scatter",
                             "all_to_all", "broadcast", "reduce"});
  return fmt::format("collective: {{op: {}, size: {} KiB}}", op, 3 << dice.between(4, 13));
}

std::string any_steps(Dice& dice) {
  const std::array groups{"", ", groups: {size: 4}", ", groups: {size: 2, stride: 4}"};
  std::string steps =
      fmt::format("{{name: layer, compute: {} us, after: layer}}", 10 << dice.between(0, 7));
  for (int left = dice.between(1, 3); left > 0; --left) {
    const std::string collective = any_collective(dice);
    const std::string group = dice.one_of(groups);
    steps += fmt::format(", {{name: c{}, {}{}{}}}", left, collective, group,
                         dice.one_in(2) ? ", after: layer" : "");
  }
  return fmt::format("steps: [{{repeat: {}, steps: [{}]}}]", dice.one_of(std::array{3, 6, 16}),
                     steps);
}

std::string any_training(Dice& dice) {
  const std::string ways =
      dice.one_of(std::array{"tensor: 4", "tensor: 2, pipeline: 2", "pipeline: 2", "context: 2",
                             "expert: 4", "tensor: 4, pipeline: 2"});
  const std::string sharding = dice.one_of(std::array{"none", "zero1", "zero2", "fsdp"});
  return fmt::format(
      "training: {{model: {{layers: 4, hidden: {}, heads: 8, vocabulary: 2000{}}}, "
      "sequence_length: 1024, "
      "global_batch: 48, parallelism: {{{}}}, sharding: {}}}",
      128 << dice.between(0, 2),
      ways.starts_with("expert") ? ", experts: 4, experts_per_token: 1" : "", ways, sharding);
}

std::string any_flows(Dice& dice, int gpus) {
  std::string flows;
  for (int flow = 0; flow < 6; ++flow) {
    const auto ends = dice.some_below(gpus, 2);
    flows += fmt::format("{{from: {}, to: {}, size: 1 MB, start: {} us}}, ", ends[0], ends[1],
                         dice.between(0, 50));
  }
  return "flows: [" + flows + "]";
}

constexpr int kinds_of_workload = 5;

std::string any_workload(Dice& dice, int kind, int nodes) {
  switch (kind) {
    case 0: return any_flows(dice, nodes * gpus_a_node);
    case 1: return any_collective(dice).insert(13, "iterations: 5, ");
    case 2: return any_steps(dice) + "\niterations: 2";
    case 3: return any_training(dice);
    default: {
      const std::string first = any_training(dice);
      return fmt::format("jobs: [{{nodes: 2, placement: spread, {}}}, {{nodes: 2, {}}}]", first,
                         any_steps(dice));
    }
  }
}

/// {0} is a node and {1} a rank. {2}, {3} and {4} are times that grow, within the run.
constexpr std::array kinds_of_fault{
    "",
    "{{rank: {1}, delay: {3} ns}}",
    "{{rank: all, delay: {{distribution: uniform, max: {2} ns}}}}",
    "{{rank: {1}, slowdown: 1.4}}",
    "{{node: {0}, slowdown: 2, start: {3} ns, duration: {4} ns}}",
    "{{rank: {1}, pause: {4} ns, start: {3} ns}}",
    "{{node: {0}, pause: {2} ns, every: {4} ns}}",
    "{{nic: node{0}.nic1, bandwidth: 30%}}",
    "{{nic: node{0}.nic0, bandwidth: 50%, start: {3} ns, duration: {4} ns}}",
    "{{nic: node{0}.nic0, latency: 9 us, jitter: 2 us}}",
    "{{nic: node{0}.nic1, down: true, start: {3} ns, duration: {2} ns, every: {4} ns}}",
    "{{switch: leaf0, down: true, start: {4} ns, duration: {3} ns}}",
    "{{traffic: {{from: 1, to: 13}}, bandwidth: 5 GB/s, start: {2} ns}}"};

std::string any_fault(Dice& dice, const char* kind, int nodes, Seconds healthy) {
  const auto share = [&](int least, int most) {
    return 1 + std::llround(healthy.count() * 1e6 * dice.between(least, most));
  };
  const std::array<std::int64_t, 5> fields{dice.between(0, nodes - 1),
                                           dice.between(0, nodes * gpus_a_node - 1), share(1, 30),
                                           share(31, 200), share(201, 500)};
  return "\nfaults: [" +
         fmt::format(fmt::runtime(kind), fields[0], fields[1], fields[2], fields[3], fields[4]) +
         "]\n";
}

RunResult run_by(const Scenario& scenario, Fidelity model, bool exact) {
  return run_scenario(scenario, {.check = {CheckMode::off}, .fidelity = model, .exact = exact});
}

/// Each kind of workload under each kind of fault: plain, with jitter and with ECMP.
std::vector<std::string> small_cases() {
  std::vector<std::string> cases;
  for (int workload = 0; workload < kinds_of_workload; ++workload) {
    for (const char* fault : kinds_of_fault) {
      for (const auto& [has_jitter, is_hashed] :
           {std::pair{false, false}, {true, false}, {false, true}}) {
        Dice dice{hash_of(GTEST_FLAG_GET(random_seed), cases.size())};
        const int nodes = dice.one_of(std::array{4, 4, 6});
        std::string text = any_cluster(dice, nodes, has_jitter, is_hashed);
        text += any_workload(dice, workload, nodes);
        const Seconds healthy = run_by(scenario_of(text), Fidelity::automatic, false).time;
        cases.push_back(text + any_fault(dice, fault, nodes, healthy));
      }
    }
  }
  return cases;
}

/// Allows for rounding each message or flow to a picosecond.
void expect_same_times(const RunResult& quick, const RunResult& plain) {
  EXPECT_THAT(finishes_of(quick), testing::Pointwise(testing::DoubleNear(1e-6 * plain.time.count()),
                                                     finishes_of(plain)));
}

TEST(Fidelity, TheShortCutsOfMessagesChangeNoTime) {
  for (const std::string& text : small_cases()) {
    SCOPED_TRACE(text);
    const Scenario scenario = scenario_of(text);
    const RunResult plain = run_by(scenario, Fidelity::messages, true);
    expect_same_times(run_by(scenario, Fidelity::messages, false), plain);
    const auto simulation = prepare(scenario, {}).simulation;
    const Plans& plans = simulation->plans();
    EXPECT_LE(lower_bound(*scenario.cluster, plans, Folding{plans.roster()}).time,
              plain.time * (1 + 1e-6));
  }
}

TEST(Fidelity, TheShortCutsOfCallsChangeNoTime) {
  int folded = 0;
  for (const std::string& text : small_cases()) {
    SCOPED_TRACE(text);
    const Scenario scenario = scenario_of(text);
    if (key_that_needs_messages(scenario)) continue;
    const RunResult quick = run_by(scenario, Fidelity::calls, false);
    const RunResult plain = run_by(scenario, Fidelity::calls, true);
    expect_same_times(quick, plain);
    folded += quick.timed.simulated_ranks < plain.timed.simulated_ranks ? 1 : 0;
  }
  EXPECT_GT(folded, 0);
}

}  // namespace
}  // namespace collsim
