#include "cli/common_flags.hpp"
#include "cli/outputs.hpp"
#include "cli/report_flag.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/sweeps/prices_reader.hpp"
#include "reports/graphviz.hpp"
#include "reports/pages/topology_page.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

constexpr Flag dot_flag{"--dot", "OUT.dot", "Write a drawing for Graphviz"};

ExitStatus describe_cluster(const Arguments& arguments, const Console& console) {
  ParseContext context{read_limits(arguments)};
  const auto document = load_document(arguments);
  std::vector<std::filesystem::path> price_files;
  const auto prices = read_prices(document, price_files);
  const auto drawing = open_output(arguments, dot_flag, document, price_files);
  const auto report = open_report("topology", arguments, document, price_files);
  const auto cluster = read_cluster(document, context);
  report_warnings(context, console);

  const auto parts = survey(cluster);
  const auto bill = bill_of(cluster, prices);
  console.print(arguments.has(json_flag) ? json_document(topology_json(cluster, parts, bill))
                                         : topology_text(cluster, parts, bill));
  if (drawing) drawing->write(to_graphviz(cluster));
  if (report) report->write(topology_page(cluster, parts, bill));
  return ExitStatus::done;
}

}  // namespace

Command topology_command() {
  return {.name = "topology",
          .summary = "Describe, price and draw a scenario's cluster",
          .example = "collsim topology pod.yaml --dot pod.dot",
          .flags = {json_flag, set_flag, dot_flag, report_flag, max_gpus_flag, max_links_flag},
          .run = describe_cluster};
}

}  // namespace collsim
