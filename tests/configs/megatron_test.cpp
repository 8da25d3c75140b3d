#include "configs/importers/clusters/cluster_import.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;
using KeysAndValues = std::vector<std::pair<std::string, std::string>>;

const std::string small_launch =
    "torchrun --nproc_per_node 8 --nnodes 2 pretrain_gpt.py --num-layers 8 --hidden-size 1024 "
    "--num-attention-heads 16 --seq-length 512 --micro-batch-size 1 --global-batch-size 64 ";

ImportedCluster job_from(const std::string& text) {
  return import_cluster(text, Location::whole("job"), {});
}

std::string megatron_input(const std::string& name) {
  return InputFiles{}.text("tests/fuzz/inputs/megatron/" + name);
}

/// The scenario must also draw no warning.
void expect_training(const std::string& text, const KeysAndValues& expected) {
  const ImportedCluster imported = job_from(text);
  for (const auto& [key, value] : expected) {
    const YamlTree written = descendant(imported.job->training, key);
    EXPECT_EQ(written ? to_yaml_line(written) : "", value) << key << " of " << text;
  }
  ParseContext context;
  read_scenario(document_of(imported.yaml), context);
  for (const Diagnostic& warning : context.warnings) ADD_FAILURE() << warning.problem;
}

TEST(MegatronLog, GivesTheJobAndAStepWithoutWarmUpOrSpikes) {
  const std::string log = megatron_input("train.log");
  expect_training(log, {{"parallelism", "{tensor: 2, context: 1, pipeline: 2, data: 2}"},
                        {"model.vocabulary", "50432"},
                        {"model.kv_heads", ""},  // grouped attention is off
                        {"gradient_dtype", "fp32"},
                        {"overlap.data", "false"}});
  EXPECT_EQ(job_from(log).job->gpus, 8);
  EXPECT_DOUBLE_EQ(job_from(log).job->step_seconds.value(), 0.101);  // of 100, 101 and 750 ms
}

TEST(MegatronLog, TimesOnlyTheFullBatch) {
  const std::string ramp = "elapsed time per iteration (ms): 20.0 | global batch size: 8 |\n";
  const auto job = job_from(ramp + ramp + ramp + ramp + megatron_input("train.log")).job;
  EXPECT_DOUBLE_EQ(job->step_seconds.value(), 0.101);
}

TEST(MegatronLog, TimesOnlyTheRunAfterARestart) {
  std::string earlier = megatron_input("train.log");
  for (int line = 0; line < 9; ++line) earlier += "elapsed time per iteration (ms): 20.0\n";
  EXPECT_DOUBLE_EQ(job_from(earlier + megatron_input("train.log")).job->step_seconds.value(),
                   0.101);
}

TEST(MegatronScript, CountsTheGpusOfEveryLauncher) {
  const std::string job = small_launch.substr(small_launch.find("pretrain"));
  for (const std::string launcher :
       {"#SBATCH -N 4\n#SBATCH --gres=gpu:a100:8\nsrun python ",
        "srun -N4 --ntasks-per-node=8 python ", "mpirun -np 32 python ",
        "torchrun --nnodes 2:4 --nproc-per-node 8 ",
        "#SBATCH --nodes=4\n#SBATCH --ntasks=4\nsrun torchrun --nproc_per_node=gpu "})
    EXPECT_EQ(job_from(launcher + job + "\necho --micro-batch-size").job->gpus, 32) << launcher;
}

TEST(MegatronLog, ReadsArgumentsAfterAColouredPrefix) {
  std::string log;
  const std::string plain = megatron_input("train.log");
  for (const auto line : split_at(plain, '\n'))
    log += "[\x1B[36mrank-0\x1B[0m] : " + std::string{line} + "\x1B[0m\n";
  EXPECT_EQ(job_from(log).yaml, job_from(plain).yaml);
}

TEST(MegatronScript, GivesTheJob) {
  const std::string script = megatron_input("launch.sh");
  expect_training(script,
                  {{"parallelism",
                    "{tensor: 2, context: 1, pipeline: 2, data: 8, expert: 4, expert_tensor: 2}"},
                   {"global_batch", "128"},
                   {"model.pattern", "[{repeat: 2, feed_forward: dense}, {repeat: 6}]"},
                   {"dtype", "bf16"},
                   {"sharding", "zero1"},
                   {"expert_dispatch", "all_to_all"},
                   {"overlap", "{tensor: false, expert: false, data: false, pipeline: false}"}});
  EXPECT_EQ(job_from(script).job->gpus, 32);
  EXPECT_FALSE(job_from(script).job->step_seconds);
}

// The values follow validate_args, in Megatron's arguments.py.
TEST(MegatronCommand, SettlesArgumentsAsMegatronDoes) {
  const std::string stages = "--pipeline-model-parallel-size 4 ";
  const std::vector<std::pair<std::string, KeysAndValues>> cases{
      {"",
       {{"dtype", "fp32"},
        {"model.ffn", "4096"},
        {"flash_attention", "false"},
        {"model.dropout", "true"}}},
      {"--swiglu", {{"model.ffn", "2688"}, {"model.gated", "true"}}},  // 8/3 × 1024, down to 64s
      {"--fp16", {{"gradient_dtype", "fp16"}, {"flash_attention", "true"}}},
      {"--bf16 --grad-reduce-in-bf16 --fp8-format hybrid",
       {{"dtype", "fp8"}, {"gradient_dtype", "bf16"}}},
      {"--bf16 --attention-backend unfused", {{"flash_attention", "false"}}},
      {"--vocab-size 1000 --tensor-model-parallel-size=4", {{"model.vocabulary", "1024"}}},
      {"--sequence-parallel --tp-comm-overlap",
       {{"sequence_parallel", ""}, {"overlap.tensor", ""}}},
      {"--recompute-activations", {{"recompute", "selective"}}},
      {"--context-parallel-size 2", {{"ring_attention", "true"}}},
      {"--bf16 --overlap-grad-reduce", {{"bucket_size", "160000000"}, {"overlap.data", "true"}}},
      {"--use-megatron-fsdp --data-parallel-sharding-strategy optim_grads",
       {{"sharding", "zero2"}}},
      {stages + "--num-layers-per-virtual-pipeline-stage 1",
       {{"interleave", "2"}, {"overlap.pipeline", "true"}}},
      {stages + "--decoder-first-pipeline-num-layers 1 --decoder-last-pipeline-num-layers 1",
       {{"stage_layers", "[1, 3, 3, 1]"}}},
      {stages + "--num-layers 7 --account-for-loss-in-pipeline-split",
       {{"stage_layers", "[2, 2, 2, 1]"}}},
      {"--num-experts 4 --moe-expert-capacity-factor 1.25 --moe-pad-expert-input-to-capacity",
       {{"expert_capacity", "1.25"}, {"model.experts_per_token", "2"}}},
      {"--multi-latent-attention --kv-lora-rank 512",
       {{"model.latent_attention", "{query: 0, key_value: 512, rope: 64}"}}},
      {"--num-layers 2 --window-size 127,0 --window-attn-skip-freq 2",
       {{"model.pattern", "[{repeat: 1, window: 128}, {repeat: 1}]"}}},
  };
  for (const auto& [flags, expected] : cases) expect_training(small_launch + flags, expected);
}

TEST(MegatronCommand, ListsWhatItAssumesAndLeavesOut) {
  const std::string yaml =
      job_from(small_launch + "--optimizer muon --from-a-fork 3 --lr $RATE").yaml;
  EXPECT_THAT(yaml, HasSubstr("to hold no flags: 1 ($RATE)"));
  EXPECT_THAT(yaml, HasSubstr("as the file does not give it: 50304"));
  EXPECT_THAT(yaml, HasSubstr("other than Adam: muon"));
  EXPECT_THAT(yaml, HasSubstr("does not model: 1 (from_a_fork)"));
}

TEST(MegatronCommand, RefusesWithThePlaceAndTheCause) {
  const KeysAndValues cases{
      {small_launch + "--seq-length $LENGTH", "job: seq-length: error: '$LENGTH' is known only"},
      {small_launch + "$MORE", "'$MORE' is known only"},
      {small_launch + "--log-throughput $MOE_ARGS", "'$MOE_ARGS' is known only"},
      {"A=\nif x; then A+=' --swiglu'; fi\n" + small_launch + "$A", "swiglu: error: '${A}'"},
      {small_launch + "--hidden-size wide", "job: hidden-size: error"},
      {small_launch + "--tensor-model-parallel-size 3", "no multiple of tensor"},
      {small_launch + "--num-experts 4 --moe-latent-size 256", "moe_latent_size"},
      {small_launch + "--hybrid-override-pattern M-M-M-MX", "another: X"},
      {small_launch + "--nproc_per_node 4", "as many GPUs as the launch has on each node: 4"},
      {"elapsed time per iteration (ms): 20.0", "has no 'num_layers'"},
  };
  for (const auto& bad : cases)
    EXPECT_THAT(complaint_of([&] { job_from(bad.first); }), HasSubstr(bad.second));
}

}  // namespace
}  // namespace collsim
