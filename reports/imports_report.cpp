#include "reports/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "reports/summary.hpp"

namespace collsim {
namespace {

using CountsByName = std::map<std::string, std::int64_t>;

CountsByName steps_by_type(const MscclProgram& program) {
  CountsByName counts;
  for (const MscclStep& step : program.steps) ++counts[std::string{step.action->name}];
  return counts;
}

std::int64_t chunks_sent(const MscclProgram& program) {
  std::int64_t chunks = 0;
  for (const MscclStep& step : program.steps) chunks += step.action->sends ? step.chunks : 0;
  return chunks;
}

/// "7 nodes (5 compute, 2 send)"
std::string total_and_parts(const CountsByName& counts, std::string_view noun) {
  std::int64_t total = 0;
  std::string parts;
  for (const auto& [name, count] : counts) {
    total += count;
    parts += fmt::format("{}{} {}", parts.empty() ? " (" : ", ", with_commas(count), name);
  }
  return counted(total, noun) + parts + (parts.empty() ? "" : ")");
}

Json counts_json(const CountsByName& counts) { return Json::Object{counts.begin(), counts.end()}; }

/// A name from a file, which must not steer the terminal.
std::string short_and_printable(std::string name) {
  constexpr std::size_t longest = 60;
  name.resize(std::min(name.size(), longest));
  std::ranges::replace_if(name, [](unsigned char byte) { return std::isprint(byte) == 0; }, '?');
  return name;
}

std::string traffic_lines(const TraceFacts& facts) {
  constexpr std::size_t most_shown = 8;
  std::string lines;
  std::size_t shown = 0;
  for (const auto& [kind, count] : facts.traffic) {
    if (shown++ == most_shown) return lines + summary_line("", "... and more, which --json lists");
    lines += summary_line(
        lines.empty() ? "traffic" : "",
        fmt::format("{} x {} of {} B", with_commas(count), kind.op, with_commas(kind.size.count)));
  }
  return lines;
}

}  // namespace

std::string msccl_text(const MscclAlgorithm& algorithm) {
  const MscclProgram& program = algorithm.program;
  return summary_line(
             "algorithm",
             fmt::format("'{}': {}, {}, for {} on {}", short_and_printable(program.name),
                         counted(program.chunks, "chunk"),
                         program.in_place ? "in place" : "out of place", name_of(program.protocol),
                         counted(program.channels, "channel"))) +
         summary_line(
             "", fmt::format("{}, {} sent", counted(std::ssize(program.blocks), "thread block"),
                             counted(chunks_sent(program), "chunk"))) +
         summary_line("", total_and_parts(steps_by_type(program), "step"));
}

Json msccl_json(const MscclAlgorithm& algorithm) {
  const MscclProgram& program = algorithm.program;
  return Json::Object{{"name", program.name},
                      {"protocol", name_of(program.protocol)},
                      {"channels", program.channels},
                      {"gpus", program.ranks},
                      {"chunks", program.chunks},
                      {"in_place", program.in_place},
                      {"thread_blocks", program.blocks.size()},
                      {"steps", program.steps.size()},
                      {"steps_by_type", counts_json(steps_by_type(program))},
                      {"chunks_sent", chunks_sent(program)}};
}

std::string traced_job_text(const TraceFacts& facts) {
  std::string text = summary_line(
      "trace",
      fmt::format(
          "{}, {} B, {}", counted(facts.files, "Chakra file"), with_commas(facts.bytes),
          facts.version.empty() ? "no version" : "version " + short_and_printable(facts.version)));
  text += summary_line("", total_and_parts(facts.nodes, "node"));
  text += summary_line(
      "dependencies",
      fmt::format("{} on data ({} dangling), {} on control ({} dangling)",
                  with_commas(facts.data_dependencies), with_commas(facts.dangling_data),
                  with_commas(facts.control_dependencies), with_commas(facts.dangling_control)));
  text += traffic_lines(facts);
  std::string_view label = "not modelled";
  for (const auto& [what, count] : facts.not_modelled) {
    text += summary_line(std::exchange(label, ""), fmt::format("{}: {}", what, with_commas(count)));
  }
  label = "assumed";
  for (const std::string& assumption : facts.assumptions) {
    text += summary_line(std::exchange(label, ""), assumption);
  }
  return text;
}

Json traced_job_json(const TraceFacts& facts) {
  Json::Array traffic;
  for (const auto& [kind, count] : facts.traffic) {
    traffic.emplace_back(
        Json::Object{{"op", kind.op}, {"size_bytes", kind.size.count}, {"count", count}});
  }
  std::int64_t nodes = 0;
  for (const auto& [type, count] : facts.nodes) nodes += count;
  return Json::Object{
      {"files", facts.files},
      {"bytes", facts.bytes},
      {"version", facts.version.empty() ? Json{} : Json{facts.version}},
      {"nodes", nodes},
      {"nodes_by_type", counts_json(facts.nodes)},
      {"traffic", std::move(traffic)},
      {"data_dependencies", facts.data_dependencies},
      {"dangling_data_dependencies", facts.dangling_data},
      {"control_dependencies", facts.control_dependencies},
      {"dangling_control_dependencies", facts.dangling_control},
      {"not_modelled", counts_json(facts.not_modelled)},
      {"assumptions", Json::Array{facts.assumptions.begin(), facts.assumptions.end()}}};
}

}  // namespace collsim
