#include "reports/training_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/summary.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {
namespace {

struct KindOfParallelism {
  std::string_view name;  // which is also the label of its collectives
  int Parallelism::* ways;
};

constexpr auto kinds_of_parallelism =
    std::to_array<KindOfParallelism>({{"tensor", &Parallelism::tensor},
                                      {"context", &Parallelism::context},
                                      {pipeline_label, &Parallelism::pipeline},
                                      {"data", &Parallelism::data},
                                      {"expert", &Parallelism::expert}});

LabelTimes times_under(std::string_view label, const Job& job, const JobTimes& times) {
  const auto& labels = job.program->labels;
  const auto found = std::ranges::find(labels, label);
  return found == labels.end() ? LabelTimes{} : times.by_label[found - labels.begin()];
}

/// A stage waits for its neighbours, and the later ones end early.
Seconds bubble_of(const Job& job, const JobTimes& times) {
  if (job.training->parallelism.pipeline == 1) return {};
  return times_under(pipeline_label, job, times).waiting + times.idle;
}

std::string parameters_text(double count) {
  return count < 1e9 ? fmt::format("{:.4g} million", count / 1e6)
                     : fmt::format("{:.1f} billion", count / 1e9);
}

std::string memory_lines(const TrainingFacts& facts) {
  const auto gib = [](Bytes size) { return 1.0 * size.count / (1_GiB).count; };
  const MemoryUse& memory = facts.memory;
  return summary_line("memory", fmt::format("{:.1f} of {:.0f} GiB on the fullest GPU{}",
                                            gib(facts.memory_per_gpu), gib(facts.gpu_memory),
                                            facts.fits() ? "" : ": DOES NOT FIT")) +
         summary_line(
             "",
             fmt::format("weights {:.1f}, gradients {:.1f}, optimizer {:.1f}, activations {:.1f}",
                         gib(memory.weights), gib(memory.gradients), gib(memory.optimizer),
                         gib(memory.activations)));
}

}  // namespace

std::string training_text(const Job& job, const JobTimes& times, std::int64_t iterations) {
  const TrainingFacts& facts = *job.training;
  const Seconds step = times.time / iterations;
  std::string parallelism;
  for (const auto& [name, ways] : kinds_of_parallelism) {
    if (facts.parallelism.*ways == 1) continue;
    parallelism +=
        fmt::format("{}{} {}", parallelism.empty() ? "" : ", ", name, facts.parallelism.*ways);
  }
  const double flops = facts.model_flops_per_gpu_per_s(step);
  std::string text =
      summary_line("model",
                   fmt::format("{}{}{} parameters", facts.model, facts.model.empty() ? "" : ", ",
                               parameters_text(facts.parameters))) +
      summary_line("parallelism", parallelism.empty() ? "none" : parallelism) +
      summary_line("batch",
                   fmt::format("{}; {} on each replica", counted(facts.tokens_per_step, "token"),
                               counted(facts.micro_batches, "micro-batch", "micro-batches"))) +
      summary_line("throughput",
                   fmt::format("{} tokens/s, {:.1f} model TFLOP/s a GPU ({:.1f}% of its peak)",
                               with_commas(static_cast<std::int64_t>(facts.tokens_per_s(step))),
                               flops / 1e12, 100 * flops / facts.peak_flops_per_s));
  if (facts.parallelism.pipeline > 1) {
    const Seconds bubble = bubble_of(job, times);
    text +=
        summary_line("bubble", fmt::format("{}, {:.1f}% of the step", to_text(bubble / iterations),
                                           100 * (bubble / times.time)));
  }
  return text + memory_lines(facts);
}

Json::Object training_json(const Job& job, const JobTimes& times, std::int64_t iterations) {
  const TrainingFacts& facts = *job.training;
  const Seconds step = times.time / iterations;
  const Seconds bubble = bubble_of(job, times);
  const double flops = facts.model_flops_per_gpu_per_s(step);
  Json::Object parallelism;
  Json::Object exposed;
  for (const auto& [name, ways] : kinds_of_parallelism) {
    parallelism.emplace_back(name, facts.parallelism.*ways);
    exposed.emplace_back(name, times_under(name, job, times).exposed.count() / iterations);
  }
  return {{"parameters", facts.parameters},
          {"parallelism", std::move(parallelism)},
          {"step_time_s", step.count()},
          {"tokens_per_step", facts.tokens_per_step},
          {"tokens_per_s", facts.tokens_per_s(step)},
          {"model_flops_per_gpu_per_s", flops},
          {"model_flops_utilization", flops / facts.peak_flops_per_s},
          {"exposed_communication_s", std::move(exposed)},
          {"bubble_s", bubble.count() / iterations},
          {"bubble_fraction", bubble / times.time},
          {"memory_per_gpu_bytes", facts.memory_per_gpu.count},
          {"memory", Json::Object{{"weights_bytes", facts.memory.weights.count},
                                  {"gradients_bytes", facts.memory.gradients.count},
                                  {"optimizer_bytes", facts.memory.optimizer.count},
                                  {"activations_bytes", facts.memory.activations.count},
                                  {"capacity_bytes", facts.gpu_memory.count}}},
          {"fits_in_memory", facts.fits()}};
}

}  // namespace collsim
