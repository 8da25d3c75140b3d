#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/libraries/ideal/ideal.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using Values = std::vector<double>;
using ByRank = std::vector<Values>;

ByRank outputs_of(const std::string& text) {
  const Scenario scenario = scenario_of("library: ideal\n" + text);
  const DataType type = lone_collective(scenario.workload).value().type;
  const CheckResult check = run_scenario(scenario, {.check = {.keep_outputs = true}}).check;
  EXPECT_EQ(check.status, CheckResult::Status::pass) << check.failure;
  ByRank outputs;
  for (const auto& bytes : check.outputs) {
    Values& values = outputs.emplace_back(bytes.size() / width_of(type));
    decode(type, bytes.data(), values.size(), values.data());
  }
  return outputs;
}

/// A collective on a generated cluster, with everything but its data drawn.
struct RandomCase {
  RandomCase(Dice& dice, Operation op, Algorithm algorithm)
      : type{static_cast<DataType>(dice.between(0, data_type_names.size() - 1))} {
    // Only all-reduce runs hierarchically on nodes that are filled unevenly.
    const bool whole_nodes = algorithm == Algorithm::hierarchical && op != Operation::all_reduce;
    const int nodes = dice.between(1, 7);
    const int gpus = dice.between(1, 4);
    const int nics = whole_nodes || dice.one_in(2) ? gpus : 1;
    std::vector<std::string> networks{"single_switch", "leaf_spine, nodes_per_leaf: 2",
                                      "fat_tree, switch_ports: 8", "rail_optimized"};
    if (algorithm != Algorithm::sharp) {
      networks.insert(networks.end(), {"rail_only", "dragonfly", "torus", "full_mesh"});
    }
    ranks = whole_nodes ? nodes * gpus : dice.between(1, std::min(nodes * gpus, 17));
    root = has_root(op) ? dice.between(0, ranks - 1) : 0;

    cluster = fmt::format("cluster:\n  nodes: {}\n", nodes);
    cluster += fmt::format("  node: {{gpu: h100, gpus: {}, nics: {}, ", gpus, nics);
    cluster += fmt::format("interconnect: {}}}\n", dice.one_in(3) ? "mesh" : "switch");
    cluster += fmt::format("  network: {{type: {}, bandwidth: 10 GB/s", dice.one_of(networks));
    cluster += algorithm == Algorithm::sharp ? ", sharp: true}\n" : "}\n";
    cluster += dice.one_in(2) ? "  routing: adaptive\n" : "";

    keys = fmt::format("op: {}, algorithm: {}, dtype: {}, root: {}, ranks: [{}]", name_of(op),
                       name_of(algorithm), name_of(type), root,
                       fmt::join(dice.some_below(nodes * gpus, ranks), ", "));
  }

  [[nodiscard]] std::string text(Dice& dice, std::int64_t elements, const std::string& more) const {
    const std::int64_t chunk = (elements / dice.between(1, 30) + 1) * width_of(type);
    const std::string pipeline = dice.one_in(2) ? fmt::format(", chunk_size: {}", chunk) : "";
    return cluster + collective_line(keys + pipeline + ", " + more);
  }

  DataType type;
  int ranks = 0;
  int root = 0;
  std::string cluster;
  std::string keys;
};

template <class Test>
void for_each_algorithm(int rounds, const Test& test) {
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    const auto op = static_cast<Operation>(index);
    for (const Algorithm algorithm : ideal_algorithms(op)) {
      for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
        Dice dice{hash_of(op, algorithm, round)};
        test(dice, op, RandomCase{dice, op, algorithm});
      }
    }
  }
}

/// Inputs whose every partial result is exact in the type, so that order does not matter.
ByRank exact_inputs(Dice& dice, int ranks, int length, Reduction reduction) {
  ByRank inputs(ranks, Values(length));
  for (int at = 0; at < length; ++at) {
    const int first = dice.between(0, ranks - 1);
    for (int rank = 0; rank < ranks; ++rank) {
      const bool among_four = (rank + first) % ranks < 4;
      double& value = inputs[rank][at] = dice.between(0, 8);
      if (reduction == Reduction::sum) value = among_four ? dice.between(0, 2) : 0;
      if (reduction == Reduction::prod) value = among_four ? dice.between(1, 2) : 1;
    }
  }
  return inputs;
}

Values reduced_plainly(const ByRank& inputs, Reduction reduction) {
  Values result = inputs.front();
  for (std::size_t rank = 1; rank < inputs.size(); ++rank) {
    std::ranges::transform(result, inputs[rank], result.begin(), [&](double a, double b) {
      if (reduction == Reduction::sum) return a + b;
      if (reduction == Reduction::prod) return a * b;
      return reduction == Reduction::min ? std::min(a, b) : std::max(a, b);
    });
  }
  return result;
}

Values output_by_definition(Operation op, const ByRank& inputs, Reduction reduction,
                            std::size_t root, std::size_t rank) {
  const auto own_block = [&](const Values& all) {
    const std::size_t length = all.size() / inputs.size();
    return Values(all.data() + rank * length, all.data() + (rank + 1) * length);
  };
  Values joined;
  for (const Values& input : inputs) {
    const Values part = op == Operation::all_to_all ? own_block(input) : input;
    joined.insert(joined.end(), part.begin(), part.end());
  }
  switch (op) {
    using enum Operation;
    case all_reduce: return reduced_plainly(inputs, reduction);
    case reduce_scatter: return own_block(reduced_plainly(inputs, reduction));
    case reduce: return rank == root ? reduced_plainly(inputs, reduction) : Values{};
    case gather: return rank == root ? joined : Values{};
    case broadcast: return inputs[root];
    case scatter: return own_block(inputs[root]);
    case send_recv: return inputs[(rank + inputs.size() - 1) % inputs.size()];
    default: return joined;
  }
}

TEST(Data, EveryAlgorithmGivesWhatItsOperationMeans) {
  for_each_algorithm(25, [](Dice& dice, Operation op, const RandomCase& drawn) {
    using enum Reduction;
    const Reduction reduction = reduces(op) ? dice.one_of(std::array{sum, prod, min, max}) : max;
    const int length = splits_input(op) ? drawn.ranks * dice.between(1, 3) : dice.between(1, 30);
    const ByRank inputs = exact_inputs(dice, drawn.ranks, length, reduction);
    std::string keys = fmt::format("reduction: {}, data: [", name_of(reduction));
    for (const Values& input : inputs) keys += fmt::format("[{}], ", fmt::join(input, ", "));
    const std::string text = drawn.text(dice, length, keys + "]");
    SCOPED_TRACE(text);

    const ByRank outputs = outputs_of(text);
    for (int rank = 0; rank < drawn.ranks; ++rank) {
      EXPECT_EQ(outputs.at(rank), output_by_definition(op, inputs, reduction, drawn.root, rank))
          << "rank " << rank;
    }
  });
}

TEST(Data, EveryAlgorithmPassesItsCheckAtAnySize) {
  for_each_algorithm(25, [](Dice& dice, Operation /*op*/, const RandomCase& drawn) {
    const std::int64_t scale = dice.one_of(std::array{0L, 0L, 0L, 0L, 100L, 1L << 36});
    const std::int64_t elements = scale * dice.between(1, 9) + dice.between(0, 40);
    const std::string text =
        drawn.text(dice, elements,
                   fmt::format("size: {}, reduction: {}", elements * width_of(drawn.type),
                               dice.one_of(reduction_names)));
    SCOPED_TRACE(text);

    const CheckResult check = run_ideal(text).check;
    EXPECT_EQ(check.status, CheckResult::Status::pass) << check.failure;
    EXPECT_EQ(check.elements == check.total_elements, scale <= 100);
    EXPECT_EQ(check.elements > 0, elements > 0);
  });
}

TEST(Data, TensorsSplitAndJoinAlongAnyDimension) {
  const auto on_two = [](const std::string& keys) {
    return outputs_of(on_one_switch(2) + collective_line(keys + R"(, data: [[[1, 2], [3, 4]],
                                                                            [[5, 6], [7, 8]]])"));
  };
  EXPECT_THAT(on_two("op: all_gather, dim: 0"), Each(Values{1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_THAT(on_two("op: all_gather, dim: 1"), Each(Values{1, 2, 5, 6, 3, 4, 7, 8}));
  EXPECT_THAT(on_two("op: reduce_scatter, dim: 0"), ElementsAre(Values{6, 8}, Values{10, 12}));
  EXPECT_THAT(on_two("op: reduce_scatter, dim: -1"), ElementsAre(Values{6, 10}, Values{8, 12}));
  EXPECT_THAT(on_two("op: scatter, dim: 1, root: 1"), ElementsAre(Values{5, 7}, Values{6, 8}));
  EXPECT_THAT(on_two("op: all_to_all, dim: 1"),
              ElementsAre(Values{1, 5, 3, 7}, Values{2, 6, 4, 8}));
}

TEST(Data, TheFirstRanksTakeTheRemainder) {
  const auto scattered = [](int elements) {
    return outputs_of(on_one_switch(3) +
                      collective_line(fmt::format("op: reduce_scatter, data: sequential, size: {}",
                                                  4 * elements)));
  };
  EXPECT_THAT(scattered(5), ElementsAre(Values{0, 3}, Values{6, 9}, Values{12}));
  EXPECT_THAT(scattered(1), ElementsAre(Values{0}, IsEmpty(), IsEmpty()));
}

TEST(Data, AMeanDividesOnceAndIntegersTruncate) {
  const auto mean = [](const std::string& type) {
    return outputs_of(on_one_switch(4) +
                      collective_line("op: all_reduce, reduction: mean, dtype: " + type +
                                      ", data: [[1, -1], [2, -2], [3, -3], [5, -5]]"));
  };
  EXPECT_THAT(mean("fp16"), Each(Values{2.75, -2.75}));
  EXPECT_THAT(mean("int32"), Each(Values{2, -2}));
}

// bf16 has 8 bits of precision, so 256 + 1 rounds back to 256.
TEST(Data, RoundingFollowsTheAlgorithmAndIsNoFailure) {
  const auto ones = [](const std::string& algorithm) {
    return on_one_switch(512) +
           collective_line("op: all_reduce, dtype: bf16, data: ones, size: 2, algorithm: " +
                           algorithm);
  };
  EXPECT_THAT(outputs_of(ones("halving_doubling")), Each(Values{512}));
  EXPECT_THAT(outputs_of(ones("naive")), Each(Values{256}));
  EXPECT_EQ(run_ideal(ones("naive")).check.rounding.max_relative_error, 0.5);
}

TEST(Data, FallsBackToTheCpuWhereTheGpuIsFull) {
  const auto full_gpu = [](BackendChoice choice) {
    if (choice != BackendChoice::cpu) throw BackendUnavailable{"CUDA could not allocate"};
    return make_backend(choice);
  };
  // Only a check of this size is worth a GPU.
  const std::string text =
      on_one_switch(128) +
      collective_line("op: all_reduce, algorithm: ring, size: 4 MiB, dtype: uint8, data: ones");
  const RunResult result =
      run_ideal(text, {.check = {.mode = CheckMode::full, .open_backend = full_gpu}});
  EXPECT_EQ(result.check.backend, "cpu");
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("could not allocate")));
  EXPECT_THROW(
      run_ideal(text, {.check = {.backend = BackendChoice::cuda, .open_backend = full_gpu}}),
      BackendUnavailable);
}

}  // namespace
}  // namespace collsim
