#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "api/common_options.hpp"
#include "configs/scenario_reader.hpp"
#include "reports/pages/page.hpp"
#include "reports/pages/player_data.hpp"
#include "sim/libraries/ideal/ideal.hpp"
#include "sim/studies/playback/playback.hpp"
#include "sim/studies/run/run.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

constexpr Flag tour_flag{"--output", "OUT.html", "Where the page goes; by default tour.html", "-o"};

/// A buffer has few numbers, so the links are slow enough for their count to matter.
constexpr std::string_view tour_cluster = R"(library: ideal
cluster:
  gpus: ["GPU [0-{0}]"]
  switches: [{{name: Switch, sharp: true}}]
  links: [{{between: ["GPU [0-{0}]", Switch], bandwidth: 4 MB/s, latency: {1} us}}]
)";
constexpr std::string_view tour_straggler = "faults: [{rank: 1, delay: 10 us}]\n";
constexpr std::string_view tour_setting =
    "Each GPU has one link, to a switch that all share. A link carries one number a microsecond "
    "each way, and the latency is added to each message. The straggler is GPU 1, which joins "
    "10\u00a0µs late.";
/// In microseconds from GPU to GPU: one where bandwidth decides, and one where latency does.
constexpr std::array tour_latencies{1, 20};

/// GPU g holds 10g + 1, 10g + 2 and so on, so that a number tells where it came from.
std::string telling_inputs(Operation op, int gpus) {
  std::vector<std::string> lists;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    std::vector<int> numbers(joins_blocks(op) ? 1 : gpus);
    for (int at = 0; at < std::ssize(numbers); ++at) numbers[at] = 10 * gpu + at + 1;
    lists.push_back(fmt::format("[{}]", fmt::join(numbers, ", ")));
  }
  return fmt::format("data: [{}]", fmt::join(lists, ", "));
}

/// With the parts of its critical path, by which a race is explained.
Json tour_playback(const Scenario& scenario, Meter meter) {
  const RunResult result = run_scenario(
      scenario, {.check = {.backend = BackendChoice::cpu}, .meter = meter, .explain = true});
  const auto& totals = result.explanation.value().path.value().totals;
  const auto spent = [&](Spent kind) { return Seconds{totals.at(std::size_t(kind))}.count(); };
  Json::Object members = playback_json(play_back(scenario, result));
  members.emplace_back("spent", Json::Object{{"latency", spent(Spent::latency)},
                                             {"wire", spent(Spent::wire)},
                                             {"sharing", spent(Spent::sharing)},
                                             {"late", spent(Spent::late_rank)}});
  return members;
}

/// Every algorithm of one operation on so many GPUs, by latency, healthy and with the straggler.
Json tour_stop(Operation op, int gpus, std::string_view data, Meter meter) {
  Json::Object stop{{"gpus", gpus}};
  for (const bool straggles : {false, true}) {
    Json::Array by_latency;
    for (const int latency : tour_latencies) {
      const auto text = fmt::format(tour_cluster, gpus - 1, latency / 2.0) +
                        fmt::format("collective: {{op: {}, {}}}\n{}", name_of(op), data,
                                    straggles ? tour_straggler : "");
      ParseContext context;
      Scenario scenario = read_scenario(Document::parse(text, "tour.yaml"), context);
      Json::Array playbacks;
      for (const Algorithm algorithm : ideal_algorithms(op)) {
        if (algorithm == Algorithm::hierarchical) continue;  // on one switch it is the ring
        change_collective(scenario.workload, [&](Collective& one) { one.algorithm = algorithm; });
        playbacks.push_back(tour_playback(scenario, meter));
      }
      by_latency.emplace_back(std::move(playbacks));
    }
    stop.emplace_back(straggles ? "straggling" : "healthy", std::move(by_latency));
  }
  return stop;
}

Json::Array tour_subjects(Meter meter) {
  Json::Array subjects;
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    const auto op = static_cast<Operation>(index);
    Json::Array stops;
    for (int gpus = 2; gpus <= 8; ++gpus) {
      stops.push_back(tour_stop(op, gpus, telling_inputs(op, gpus), meter));
    }
    subjects.emplace_back(Json::Object{{"name", name_of(op)}, {"stops", std::move(stops)}});
  }
  Json::Array stops;
  for (const int gpus : {2, 4, 8}) {
    stops.push_back(tour_stop(Operation::reduce_scatter, gpus,
                              "shape: [1, 1, 2, 8], dim: 3, data: sequential", meter));
  }
  subjects.emplace_back(Json::Object{{"name", "tensor"}, {"stops", std::move(stops)}});
  return subjects;
}

Bindings bind_visualize(OutputRequest& request) { return {{tour_flag, &request.output}}; }

Answer write_tour(const std::filesystem::path& path, Reply reply) {
  const ReportFile report{
      *Outputs{reply.inputs()}.open(tour_flag, path),
      {.command = "collsim visualize -o tour.html", .seed = std::to_string(Scenario{}.seed)}};
  reply.write(report,
              {.script = "player/tour.js",
               .title = "A tour of the collectives: follow every number, from the GPU that has it "
                        "to the GPUs that need it",
               .data = {{"setting", tour_setting},
                        {"latencies_us", Json::Array(tour_latencies.begin(), tour_latencies.end())},
                        {"subjects", tour_subjects(reply.meter().part(0))}}});
  return reply.answer(fmt::format("Open {} in a browser.\n", path.string()));
}

}  // namespace

Answer visualize(const OutputRequest& request, Monitor* monitor) {
  return with_public_errors(
      [&] { return write_tour(request.output.value_or("tour.html"), Reply{monitor}); });
}

Command visualize_command() {
  return bound({.name = "visualize",
                .summary = "Write a page that plays every collective, step by step",
                .example = "collsim visualize -o tour.html",
                .operands = {},
                .flags = {}},
               bind_visualize,
               [](const Arguments& /*arguments*/, const OutputRequest& request, Monitor* monitor) {
                 return visualize(request, monitor);
               });
}

}  // namespace collsim
