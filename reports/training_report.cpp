#include "reports/run_report.hpp"

#include <fmt/format.h>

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

std::string layout_lines(const TrainingFacts& facts) {
  constexpr std::size_t most_shown = 6;
  std::string lines;
  for (const auto& [layout, step, loses_by] :
       std::span{facts.tried}.first(std::min(facts.tried.size(), most_shown))) {
    const double behind = step / facts.tried.front().step - 1;
    lines += loses_by.empty() ? summary_line("auto chose", layout_text(layout))
                              : summary_line("beside", fmt::format("{:+8.1f}%  {}", 100 * behind,
                                                                   layout_text(layout)));
    if (!loses_by.empty()) lines += summary_line("", fmt::format("{:>9}  {}", "", loses_by));
  }
  return lines;
}

/// The race leaves out faults, so its times are scaled to the winner's own `time`.
Json layouts_json(const Job& job, Seconds time) {
  Json::Array all;
  for (const auto& [layout, step, loses_by] : job.training->tried) {
    Json::Object set;
    const auto put = [&](std::string_view key, Json value) {
      set.emplace_back(fmt::format("training.{}", key), std::move(value));
    };
    for (const auto& [name, ways] : kinds_of_parallelism)
      put(fmt::format("parallelism.{}", name), layout.parallelism.*ways);
    if (layout.parallelism.expert_tensor != layout.parallelism.tensor)
      put("parallelism.expert_tensor", layout.parallelism.expert_tensor);
    put("interleave", layout.interleave);
    put("micro_batch", layout.micro_batch);
    put("recompute", recompute_names.at(std::size_t(layout.recompute)));
    put("sharding", sharding_names.at(std::size_t(layout.sharding)));
    all.emplace_back(
        Json::Object{{"set", std::move(set)},
                     {"step_time_s", time.count() * (step / job.training->tried.front().step)},
                     {"loses_by", loses_by.empty() ? Json{} : Json{loses_by}}});
  }
  return all;
}

struct PartOfMemory {
  std::string_view name;
  Bytes MemoryUse::* size;
};

constexpr auto parts_of_memory =
    std::to_array<PartOfMemory>({{"weights", &MemoryUse::weights},
                                 {"gradients", &MemoryUse::gradients},
                                 {"optimizer", &MemoryUse::optimizer},
                                 {"activations", &MemoryUse::activations},
                                 {"loss", &MemoryUse::loss},
                                 {"buffers", &MemoryUse::buffers},
                                 {"slack", &MemoryUse::slack},
                                 {"context", &MemoryUse::context}});

std::string memory_lines(const MemoryUse& memory) {
  const auto gib = [](Bytes size) { return 1.0 * size.count / (1_GiB).count; };
  std::string_view verdict;
  if (!memory.fits_well()) verdict = memory.fits() ? ": it fits only narrowly" : ": DOES NOT FIT";
  std::vector<std::string> parts;
  parts.reserve(parts_of_memory.size());
  for (const auto& [name, size] : parts_of_memory)
    parts.push_back(fmt::format("{} {:.1f}", name, gib(memory.*size)));
  const auto half = parts.begin() + std::ssize(parts) / 2;
  return summary_line("memory", fmt::format("{:.1f} of {:.0f} GiB on the fullest GPU{}",
                                            gib(memory.needed()), gib(memory.capacity), verdict)) +
         summary_line("", fmt::format("{},", fmt::join(parts.begin(), half, ", "))) +
         summary_line("", fmt::format("{}", fmt::join(half, parts.end(), ", ")));
}

}  // namespace

std::string model_name(const TrainingFacts& facts) {
  return facts.model.empty() ? parameters_text(facts.parameters) + " parameters" : facts.model;
}

std::string parallelism_text(const Parallelism& parallelism) {
  std::string text;
  for (const auto& [name, ways] : kinds_of_parallelism) {
    if (parallelism.*ways > 1)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, parallelism.*ways);
  }
  if (parallelism.expert_tensor != parallelism.tensor)
    text += fmt::format(", expert_tensor {}", parallelism.expert_tensor);
  return text.empty() ? "none" : text;
}

std::string layout_text(const TrainingLayout& layout) {
  std::string text = parallelism_text(layout.parallelism);
  if (layout.interleave > 1) text += fmt::format(", interleave {}", layout.interleave);
  if (layout.micro_batch > 1) text += fmt::format(", micro_batch {}", layout.micro_batch);
  if (layout.recompute != Recompute::none)
    text += fmt::format(", recompute {}", recompute_names.at(std::size_t(layout.recompute)));
  if (layout.sharding != Sharding::none)
    text += fmt::format(", {}", sharding_names.at(std::size_t(layout.sharding)));
  return text;
}

std::vector<Figure> training_figures(const Job& job, const JobTimes& times,
                                     std::int64_t iterations) {
  using enum Figure::Shown;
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
  parallelism.emplace_back("expert_tensor", facts.parallelism.expert_tensor);
  Json::Object memory;
  for (const auto& [name, size] : parts_of_memory)
    memory.emplace_back(fmt::format("{}_bytes", name), (facts.memory.*size).count);
  memory.emplace_back("capacity_bytes", facts.memory.capacity.count);
  return {{"parameters", facts.parameters},
          {"parallelism", std::move(parallelism)},
          {"step_time_s", step.count()},
          {"tokens_per_step", facts.tokens_per_step},
          {"tokens_per_s", facts.tokens_per_s(step), "tokens a second", on_page},
          {"model_flops_per_gpu_per_s", flops},
          {"model_flops_utilization", flops / facts.peak_flops_per_s, "of peak FLOP/s", on_page},
          {"exposed_communication_s", std::move(exposed)},
          {"bubble_s", bubble.count() / iterations},
          {"bubble_fraction", bubble / times.time, bubble > Seconds{} ? "pipeline bubble" : "",
           on_page},
          {"memory_per_gpu_bytes", facts.memory.reserved().count},
          {"memory", std::move(memory)},
          {"fits_in_memory", facts.memory.fits()},
          {"fits_narrowly", facts.memory.fits_narrowly()}};
}

std::string training_text(const Job& job, const JobTimes& times, std::int64_t iterations) {
  const TrainingFacts& facts = *job.training;
  const Seconds step = times.time / iterations;

  const double flops = facts.model_flops_per_gpu_per_s(step);
  std::string text =
      summary_line("model",
                   fmt::format("{}{}{} parameters", facts.model, facts.model.empty() ? "" : ", ",
                               parameters_text(facts.parameters))) +
      summary_line("parallelism", parallelism_text(facts.parallelism)) +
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
  return text + figure_lines(training_figures(job, times, iterations)) +
         memory_lines(facts.memory) + layout_lines(facts);
}

Json::Object training_json(const Job& job, const JobTimes& times, std::int64_t iterations) {
  Json::Object members = figures_json(training_figures(job, times, iterations));
  if (!job.training->tried.empty())
    members.emplace_back("layouts", layouts_json(job, Seconds{times.time} / iterations));
  return members;
}

}  // namespace collsim
