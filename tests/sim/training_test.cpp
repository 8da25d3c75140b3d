#include "sim/workloads/training/training.hpp"

#include <cmath>

#include "configs/readers/model_reader.hpp"
#include "tests/dice.hpp"
#include "tests/sim/toy_training.hpp"

namespace collsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Transformer, PresetsHaveThePublishedParameters) {
  const auto preset = [](const std::string& name) {
    return read_model(field_of("{preset: " + name + "}"));
  };
  const auto parameters = [&](const std::string& name) { return preset(name).parameters(); };
  EXPECT_THAT(parameters("gpt3-175b"), within(0.001, 174.6e9));
  EXPECT_THAT(parameters("llama3-8b"), within(0.001, 8.03e9));
  EXPECT_THAT(parameters("llama3-70b"), within(0.001, 70.55e9));
  EXPECT_THAT(parameters("llama3-405b"), within(0.001, 405.85e9));
  EXPECT_THAT(parameters("mixtral-8x7b"), within(0.001, 46.7e9));
  EXPECT_THAT(parameters("deepseek-v3"), within(0.001, 671e9));
  EXPECT_THAT(preset("deepseek-v3").active_weights(), within(0.015, 37e9));
}

TEST(Transformer, CostsSixFlopsAWeightAndTokenWhateverIsRecomputed) {
  const double per_token = 6 * (8 * toy_layer + 128 * 64) + 8 * 6 * 32 * 64;
  for (const char* recompute : {"recompute=none", "recompute=full"}) {
    EXPECT_DOUBLE_EQ(toy_facts(2, {recompute}).model_flops_per_step, 8 * 32 * per_token);
  }
}

TEST(GpuCompute, IsLimitedByArithmeticOrByMemory) {
  const GpuCompute gpu{.multiprocessors = 64, .memory_bandwidth = 1_GBps, .matrix_efficiency = 0.5};
  // 32 tiles, and half a wave of 64 lost.
  EXPECT_THAT(gpu.multiply({1024, 1024, 1024}, 1e9, 2).count(), about(0x1p31 / 1e9 * 2 * 2));
  EXPECT_THAT(gpu.multiply({1024, 1024, 1024}, 1e15, 2).count(), about(3 * 0x1p21 / 1e9));
}

TEST(Pipeline, TheEndsTakeTheShortfall) {
  EXPECT_THAT(share_layers(14, 4), ElementsAre(3, 4, 4, 3));
  EXPECT_THAT(share_layers(13, 4), ElementsAre(3, 4, 4, 2));
  EXPECT_THAT(share_layers(2, 4), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(share_layers(9, 7), ElementsAre(1, 1, 2, 2, 1, 1, 1));
}

TEST(Training, TheBubbleIsOneLessThanTheStagesOverTheChunks) {
  EXPECT_THAT(toy_seconds(1), within(1e-5, 8 * 24));
  EXPECT_THAT(toy_seconds(1, {"recompute=full"}), within(1e-5, 8 * 32));
  EXPECT_THAT(toy_seconds(4, {"parallelism.pipeline=4"}), within(1e-5, (8 + 3) * 6));
  EXPECT_THAT(toy_seconds(4, {"parallelism.pipeline=4", "interleave=2"}),
              within(1e-5, (8 + 1.5) * 6));
  EXPECT_THAT(toy_seconds(4, {"parallelism.pipeline=4", "interleave=2", "global_batch=9"}),
              within(1e-5, (9 + 1.5) * 6));
}

TEST(Training, ZeroBubbleFillsTwoThirdsOfTheBubbleWithTheWeightsGradients) {
  // Qi et al., arXiv:2401.10241, table 2: (p - 1)(F + B - W), with F, B and W of 2 s each. Here
  // B is a little more than W, as attention has no weights.
  const double bubble = toy_seconds(4, {"parallelism.pipeline=4", "schedule=zero_bubble"}) - 8 * 6;
  EXPECT_GT(bubble, 3 * 2 - 1e-3);
  EXPECT_LT(bubble, 3 * 6 - 3 * 2);
}

TEST(Training, DualPipeShortensTheBubbleAndKeepsTheWeightsTwice) {
  const Changes one_way{"parallelism.pipeline=4"};
  const Changes two_way{"parallelism.pipeline=4", "schedule=dualpipe"};
  // DeepSeek-V3's table 2: (p / 2 - 1)(F + 2 B - 3 W), where B is the whole backward pass.
  EXPECT_LE(toy_seconds(4, two_way) - 8 * 6, 2 + 2 * 4);
  EXPECT_EQ(toy_facts(4, two_way).memory.weights, toy_facts(4, one_way).memory.weights * 2);
}

TEST(Training, HybridShardingSplitsOnlyWithinAShardGroup) {
  const auto optimizer = [](const Changes& changes) {
    return toy_facts(8, changes).memory.optimizer.count;
  };
  EXPECT_EQ(optimizer({"sharding=hsdp", "shard_size=2"}), 12.0 / 2 * toy_weights);
  EXPECT_EQ(optimizer({"sharding=hsdp", "shard_size=8"}), optimizer({"sharding=fsdp"}));
  // The four groups then reduce their halves of the gradients.
  EXPECT_EQ(bytes_joined(toy(8, {"sharding=hsdp", "shard_size=2"}), "data", Operation::all_reduce),
            toy_weights);
}

TEST(Training, TheOrderOfTheAxesPlacesTheRanks) {
  const Changes ways{"parallelism={tensor: 2, pipeline: 2, order: [pipeline, tensor]}"};
  EXPECT_THAT(only_job(toy(4, ways)).gpus, ElementsAre(0, 2, 1, 3));
}

TEST(Training, AHeavyLastStageSetsThePace) {
  EXPECT_THAT(toy_seconds(4, {"parallelism.pipeline=4", "stage_layers=[1,1,1,5]"}),
              within(1e-5, 3 * 3 + 8 * 15));
}

TEST(Training, TensorParallelismReducesFourTimesALayer) {
  // The embedding and the output add one each.
  const double bytes = 8 * (4 * 8 + 2) * toy_states;
  EXPECT_EQ(bytes_joined(toy(4, {"parallelism.tensor=4"}), "tensor", Operation::all_reduce), bytes);
  const Scenario split = toy(4, {"parallelism.tensor=4", "sequence_parallel=true"});
  EXPECT_EQ(bytes_joined(split, "tensor", Operation::all_reduce), 0);
  EXPECT_EQ(bytes_joined(split, "tensor", Operation::all_gather), bytes);
  EXPECT_EQ(bytes_joined(split, "tensor", Operation::reduce_scatter), bytes);
}

TEST(Training, ContextParallelismGathersKeysAndValues) {
  const Scenario scenario = toy(4, {"parallelism.context=4", "model.kv_heads=2"});
  const double keys_and_values = 8 * 8 * toy_states / 2;
  EXPECT_EQ(bytes_joined(scenario, "context", Operation::all_gather), 2 * keys_and_values);
  EXPECT_EQ(bytes_joined(scenario, "context", Operation::reduce_scatter), keys_and_values);
}

TEST(Training, EachShardingMovesAndKeepsWhatZeroSays) {
  const auto models_moved = [](const std::string& sharding, Operation op) {
    return bytes_joined(toy(4, {"sharding=" + sharding}), "data", op) / (2 * toy_weights);
  };
  EXPECT_EQ(models_moved("none", Operation::all_reduce), 1);
  EXPECT_EQ(models_moved("zero1", Operation::reduce_scatter), 1);
  EXPECT_EQ(models_moved("zero1", Operation::all_gather), 1);
  // Each replica has two micro-batches.
  EXPECT_EQ(models_moved("zero2", Operation::reduce_scatter), 2);
  EXPECT_EQ(models_moved("zero2", Operation::all_gather), 1);
  EXPECT_EQ(models_moved("fsdp", Operation::reduce_scatter), 2);
  EXPECT_EQ(models_moved("fsdp", Operation::all_gather), 4);

  const auto kept = [](const std::string& sharding) {
    const MemoryUse memory = toy_facts(4, {"sharding=" + sharding, "bucket_size=1"}).memory;
    return (memory.weights + memory.gradients + memory.optimizer).count;
  };
  EXPECT_EQ(kept("none"), 16 * toy_weights);
  EXPECT_EQ(kept("zero1"), (4 + 12.0 / 4) * toy_weights);
  EXPECT_EQ(kept("zero2"), (2 + 14.0 / 4) * toy_weights + 2 * toy_layer);
  EXPECT_EQ(kept("fsdp"), 16.0 / 4 * toy_weights + 6 * toy_layer);
}

TEST(Training, BucketsHideAllButTheLastGradients) {
  const std::string slow = "cluster.links.0.bandwidth=100 kB/s";
  const auto ring_seconds = [](double weights) { return 1.5 * 2 * weights / 1e5; };
  EXPECT_THAT(toy_seconds(4, {slow}), within(1e-5, 48 + ring_seconds(toy_weights)));
  EXPECT_THAT(toy_seconds(4, {slow, "bucket_size=1"}),
              within(1e-5, 48 + ring_seconds(toy_layer + 128 * 64)));
}

// Korthikanti et al., arXiv:2205.05198, table 2. The first stage holds all layers' worth.
TEST(Training, ActivationsAreMegatrons) {
  const auto per_state = [](Changes changes) {
    changes.insert(changes.end(), {"parallelism={tensor: 2, pipeline: 4}", "model.vocabulary=2"});
    return toy_facts(8, changes).memory.activations.count / (8.0 * 32 * 64);
  };
  const double scores = 5.0 * 8 * 32 / 64 / 2;
  EXPECT_EQ(per_state({}), 10 + 24.0 / 2 + scores);
  EXPECT_EQ(per_state({"sequence_parallel=true"}), 34.0 / 2 + scores);
  // To those comes what one layer recomputes.
  EXPECT_EQ(per_state({"sequence_parallel=true", "recompute=selective"}), 34.0 / 2 + scores / 8);
  EXPECT_EQ(per_state({"recompute=full"}), 2 + (22 + scores) / 8);
}

TEST(Training, AHotExpertGetsItsSurplusAndHoldsUpTheRest) {
  Changes changes{"model.experts=4", "model.experts_per_token=2", "parallelism.expert=4"};
  // Two micro-batches, there and back, forward and backward.
  const double routed = 2 * 8 * 4 * 2 * toy_states;
  EXPECT_EQ(bytes_joined(toy(4, changes), "expert", Operation::all_to_all), routed);
  const double even = toy_seconds(4, changes);
  changes.emplace_back("expert_imbalance=2.5");
  const Scenario uneven = toy(4, changes);
  EXPECT_EQ(bytes_joined(uneven, "expert", Operation::all_to_all), 0.5 * routed);
  EXPECT_EQ(bytes_joined(uneven, "expert", Operation::gather), 2 * routed / 2);
  EXPECT_THAT(toy_seconds(4, changes),
              testing::AllOf(testing::Gt(1.1 * even), testing::Lt(2.5 * even)));
}

TEST(Training, ExpertsOfAFixedCapacityArePaddedAndNeverWaitForTheHost) {
  const Changes mixture{"model.experts=4", "model.experts_per_token=2", "parallelism.expert=4"};
  const Scenario padded = toy(4, plus(mixture, {"expert_capacity=1.5", "expert_imbalance=2"}));
  EXPECT_EQ(bytes_joined(padded, "expert", Operation::all_to_all),
            1.5 * 2 * 8 * 4 * 2 * toy_states);
  EXPECT_EQ(bytes_joined(padded, "expert", Operation::gather), 0);

  // Two micro-batches pass eight layers both ways, and an all-to-all waits twice.
  const Changes waits = plus(mixture, {"framework={routing_time: 1 s}"});
  EXPECT_THAT(modelled_seconds(4, waits), within(1e-3, 2 * 8 * 2 * 2));
  EXPECT_LT(modelled_seconds(4, plus(waits, {"expert_capacity=1"})), 0.1);
}

TEST(Training, ASlowHostHoldsALayerForEachOfItsCollectives) {
  // Eight micro-batches, with four all-reduces a layer, and one each for the two ends.
  EXPECT_THAT(modelled_seconds(4, {"parallelism.tensor=4", "framework={call_time: 1 s}"}),
              within(1e-3, 8 * (4 * 8 + 2)));
}

TEST(Training, WithoutOverlapEveryGradientIsReducedAfterTheBackwardPass) {
  EXPECT_THAT(
      toy_seconds(4, {"cluster.links.0.bandwidth=100 kB/s", "bucket_size=1", "overlap.data=false"}),
      within(1e-5, 48 + 1.5 * 2 * toy_weights / 1e5));
}

TEST(Training, ASendHoldsUpItsStageUnlessItOverlaps) {
  // The first stage is the slower, and sends for 1 s after each of eight forward passes.
  const Changes slow{"parallelism.pipeline=2", "stage_layers=[7,1]",
                     "cluster.links.0.bandwidth=4096 B/s"};
  EXPECT_THAT(toy_seconds(2, slow), within(1e-4, 8 * 22));
  EXPECT_THAT(toy_seconds(2, plus(slow, {"overlap.pipeline=true"})), within(1e-4, 8 * 21));
}

TEST(Training, AFrameworkSendsWholeActivationsWithoutSequenceParallelism) {
  // A send is a scatter between two, of twice its size.
  const auto sent = [](const Changes& changes) {
    const Scenario scenario = toy(4, plus({"parallelism={tensor: 2, pipeline: 2}"}, changes));
    return bytes_joined(scenario, "pipeline", Operation::scatter) / (2 * 2 * 8 * toy_states);
  };
  EXPECT_EQ(sent({}), 0.5);
  EXPECT_EQ(sent({"framework=megatron"}), 1);
  EXPECT_EQ(sent({"framework=megatron", "sequence_parallel=true"}), 0.5);
}

TEST(Training, Fsdp2GathersAndReducesAStageOnceAndByAMean) {
  const Scenario scenario =
      toy(4, {"framework=pytorch", "sharding=fsdp", "parallelism.pipeline=2"});
  EXPECT_EQ(bytes_joined(scenario, "data", Operation::all_gather), 2 * toy_weights / 2);
  EXPECT_EQ(bytes_joined(scenario, "data", Operation::reduce_scatter), 4 * toy_weights / 2);
  for (const auto& communication : only_job(scenario).program->communications) {
    const auto& collective = std::get<Collective>(communication);
    EXPECT_EQ(collective.reduction == Reduction::mean, collective.op == Operation::reduce_scatter);
  }
  const MemoryUse memory = only_job(scenario).training->memory;
  EXPECT_EQ(memory.weights.count, 2 * toy_weights / 2);
  EXPECT_EQ(memory.gradients.count, (4 + 4.0 / 2) * toy_weights / 2);
}

TEST(Training, AnyMixtureFinishesAndTakesAtLeastItsWork) {
  Dice dice{7};
  for (int round = 0; round < 40; ++round) {
    const int tensor = dice.between(1, 2);
    const int context = dice.between(1, 2);
    const int stages = dice.between(1, 4);
    const int data = 2 * dice.between(1, 2);
    const int micro_batches = dice.between(1, 9);
    const int layers = dice.between(10, 13);
    const Changes changes{
        fmt::format("parallelism={{tensor: {}, context: {}, pipeline: {}, expert: {}}}", tensor,
                    context, stages, dice.between(1, 2)),
        fmt::format("global_batch={}", data * micro_batches),
        fmt::format("model.layers={}", layers),
        fmt::format("interleave={}", dice.between(1, 3)),
        fmt::format("sequence_parallel={}", dice.between(0, 1)),
        fmt::format("model.tied_embeddings={}", dice.between(0, 1)),
        fmt::format("expert_imbalance={}", dice.between(1, 2)),
        fmt::format("sharding={}",
                    std::array{"none", "zero1", "zero2", "fsdp", "hsdp"}.at(round % 5)),
        fmt::format("recompute={}", std::array{"none", "selective", "full"}.at(round % 3)),
        fmt::format("schedule={}", dice.one_in(2) ? "1f1b" : "zero_bubble"),
        fmt::format("ring_attention={}", dice.between(0, 1)),
        fmt::format("expert_dispatch={}", dice.one_in(2) ? "deepep" : "all_to_all"),
        fmt::format("overlap={{data: {}, pipeline: {}}}", dice.between(0, 1), dice.between(0, 1)),
        fmt::format("framework.fsdp2={}", dice.between(0, 1)),
        "model.pattern=[{}, {mixer: mamba, feed_forward: none}, {window: 4, feed_forward: dense}]",
        "model.experts=2",
        "model.experts_per_token=1",
        "bucket_size=1"};
    SCOPED_TRACE(testing::PrintToString(changes));
    const RunResult result = run_scenario(toy(tensor * context * stages * data, changes));
    EXPECT_GT(result.time.count(), 0.999 * 3 * layers * micro_batches / stages);
    EXPECT_EQ(result.check.status, CheckResult::Status::pass);
  }
}

TEST(Training, RefusesWhatCannotBeShared) {
  const auto complaint = [](const Changes& changes) {
    return complaint_of([&] { toy(8, changes); });
  };
  EXPECT_THAT(complaint({"parallelism.tensor=3"}), HasSubstr("must divide the heads (8)"));
  EXPECT_THAT(complaint({"parallelism.data=9"}), HasSubstr("needs 9 GPUs, but there are 8"));
  EXPECT_THAT(complaint({"global_batch=12"}), HasSubstr("must divide global_batch (12)"));
  EXPECT_THAT(complaint({"parallelism.expert=2"}), HasSubstr("a model with experts"));
  EXPECT_THAT(complaint({"parallelism.pipeline=8", "interleave=2"}), HasSubstr("cannot fill 16"));
  EXPECT_THAT(complaint({"stage_layers=[4,4]"}), HasSubstr("add up to 8"));
  EXPECT_THAT(complaint({"global_batch=8000000"}), HasSubstr("past the limit"));
  EXPECT_THAT(complaint({"gpu.like=a100", "dtype=fp8"}), HasSubstr("does not compute in fp8"));
}

TEST(Memory, TheAllocatorReservesTheLossAndItsSlack) {
  const MemoryUse memory = toy_facts(1, {"framework={loss_bytes: 14, fragmentation: 0.5}"}).memory;
  EXPECT_EQ(memory.loss.count, 14 * 32 * 128);
  // A layer's gradients, and the factor and result of its widest product.
  EXPECT_EQ(memory.buffers.count, 2 * (toy_layer + 32 * (64 + 256)));
  const Bytes passing = memory.activations + memory.loss + memory.buffers;
  EXPECT_EQ(memory.reserved().count, 16 * toy_weights + 1.5 * passing.count);
}

TEST(Memory, TheContextGrowsWithTheGroupsAndDecidesWhatFits) {
  const auto on = [](const std::string& capacity) {
    return toy_facts(8, {"parallelism={tensor: 2, pipeline: 2}", "gpu.context=7 GiB",
                         "gpu.communicator=1 GiB", "gpu.memory=" + capacity})
        .memory;
  };
  EXPECT_EQ(on("80 GiB").context, 10_GiB);
  EXPECT_FALSE(on("10 GiB").fits());
  EXPECT_TRUE(on("10.5 GiB").fits_narrowly());
  EXPECT_TRUE(on("10.6 GiB").fits_well());
}

TEST(Memory, LatentAttentionIsExpandedAgainOnlyWhenAsked) {
  const Changes latent{"model.latent_attention={query: 16, key_value: 16, rope: 4}",
                       "flash_attention=true"};
  const auto kept = [&](const char* recompute) {
    return toy_facts(1, plus(latent, {recompute})).memory.activations.count;
  };
  // Seven of the eight layers drop their heads' queries and keys of 12, and values of 8.
  EXPECT_EQ(kept("recompute=none") - kept("recompute=selective"), 7 * 32 * 8 * (12 + 12 + 8) * 2);
}

TEST(Training, WarnsOfAModelThatDoesNotFitAnyGpu) {
  for (const std::string gpu :
       {"a100", "h100", "h200", "gh200", "b200", "gb200", "gb300", "mi300x"}) {
    ParseContext context;
    read_scenario(document_of(on_one_switch(2) + "training: {model: llama3-70b, gpu: " + gpu +
                              ", sequence_length: 2048, global_batch: 2}"),
                  context);
    ASSERT_EQ(context.warnings.size(), 1U) << gpu;
    EXPECT_THAT(context.warnings.front().problem,
                testing::ContainsRegex("does not fit in memory.* GiB on a GPU that has .* GiB"));
  }
}

}  // namespace
}  // namespace collsim
