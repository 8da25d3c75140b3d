// Training jobs of hundreds of GPUs with jitter and faults. --gtest_random_seed draws others.
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

struct Layout {
  const char* model;
  int tensor;
  int pipeline;
  int interleave;
  int expert;
};

constexpr std::array layouts{Layout{"llama3-8b", 1, 1, 1, 1}, Layout{"llama3-70b", 4, 4, 2, 1},
                             Layout{"llama3-70b", 8, 4, 1, 1}, Layout{"mixtral-8x7b", 2, 2, 2, 8}};

/// With one layer in each chunk, so that `messages` can follow it.
struct DrawnJob {
  DrawnJob(Dice& dice, int about_gpus)
      : layout{dice.one_of(layouts)},
        network{dice.one_of(std::array{"rail_optimized", "fat_tree"})},
        routing{dice.one_of(std::array{"ecmp", "adaptive"})},
        oversubscription{dice.one_of(std::array{1, 2, 4})} {
    const int unit = std::max(8, layout.tensor * layout.pipeline * layout.expert);
    nodes = about_gpus / unit * unit / 8;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"(cluster:
  nodes: {}
  node: dgx-h100
  routing: {}
  network: {{type: {}, bandwidth: 200 Gb/s, latency: 500 ns, jitter: {}, oversubscription: {}, switch_ports: 16}}
training:
  model: {{preset: {}, layers: {}}}
  sequence_length: 4096
  global_batch: {}
  parallelism: {{tensor: {}, pipeline: {}, expert: {}}}
  interleave: {}
  flash_attention: true
  sharding: zero1
faults: [{}]
)",
                       nodes, routing, network, jitter, oversubscription, layout.model,
                       std::max(2, layout.pipeline * layout.interleave),
                       nodes * 8 / layout.tensor / layout.pipeline * 4, layout.tensor,
                       layout.pipeline, layout.expert, layout.interleave, faults);
  }

  [[nodiscard]] RunResult run(Fidelity model) const {
    return run_scenario(scenario_of(text()), {.check = {CheckMode::off}, .fidelity = model});
  }

  Layout layout;
  std::string network;
  std::string routing;
  int oversubscription;
  int nodes = 0;
  std::string jitter = "0";
  std::string faults;
};

void roughen(DrawnJob& job, Dice& dice) {
  const std::array<std::string, 4> faults{
      "{rank: all, slowdown: {min: 1, max: 1.05}}",
      fmt::format("{{rank: {}, slowdown: 1.25}}", dice.between(0, job.nodes * 8 - 1)),
      fmt::format("{{nic: node{}.nic3, bandwidth: 20%, duration: 200 ms, every: 1 s}}",
                  dice.between(0, job.nodes - 1)),
      "{rank: all, pause: 20 ms, every: 60 s, at_random: true}"};
  const std::vector<int> two = dice.some_below(faults.size(), 2);
  job.faults = faults.at(two[0]) + ", " + faults.at(two[1]);
  job.jitter = "100 ns";
}

TEST(RoughJobs, CallsAreWithinOnePercentOfMessagesAndAtWorstFive) {
  std::vector<double> errors;
  for (int round = 0; round < 7; ++round) {
    Dice dice{hash_of(GTEST_FLAG_GET(random_seed), round)};
    DrawnJob job{dice, 104};
    roughen(job, dice);
    errors.push_back(
        std::abs(job.run(Fidelity::calls).time / job.run(Fidelity::messages).time - 1));
    EXPECT_LE(errors.back(), 0.05) << job.text();
  }
  std::ranges::sort(errors);
  EXPECT_LE(errors[errors.size() / 2], 0.01);
}

TEST(RoughJobs, ANanosecondChangesNothingAndAThinFabricNeverWins) {
  for (int round = 0; round < 8; ++round) {
    Dice dice{hash_of(GTEST_FLAG_GET(random_seed), round)};
    DrawnJob job{dice, dice.between(300, 500)};
    SCOPED_TRACE(job.text());
    const auto time = [&] { return job.run(Fidelity::calls).time; };
    const Seconds tidy = time();
    job.faults = "{rank: 3, delay: 1 ns}";
    EXPECT_NEAR(time() / tidy, 1, 0.005);
    job.jitter = "1 ns";
    EXPECT_NEAR(time() / tidy, 1, 0.005);

    job.routing = "adaptive";
    job.oversubscription = 1;
    const Seconds full = time();
    job.oversubscription = 4;
    EXPECT_GE(time() / full, 0.995);
  }
}

}  // namespace
}  // namespace collsim
