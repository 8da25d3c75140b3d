#include "api/common_options.hpp"
#include "configs/readers/campaign_reader.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/sweeps/plan_reader.hpp"
#include "reports/graphviz.hpp"
#include "reports/named_figures.hpp"
#include "reports/pages/cluster_data.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

constexpr Flag dot_flag{"--dot", "OUT.dot", "Write a drawing for Graphviz"};

Bindings bind_topology(TopologyRequest& request) {
  return with_cluster_limits({{dot_flag, &request.dot}, {report_flag, &request.report}},
                             request.effort);
}

TopologyAnswer describe_cluster(const Experiment& experiment, TopologyRequest request,
                                Reply reply) {
  const Document& document = experiment.contents().document;
  ParseContext context{read_limits(request.effort)};
  const auto prices = read_prices(document);
  Outputs outputs{reply.inputs(), &experiment};
  const auto drawing = outputs.open(dot_flag, request.dot);
  const auto report =
      outputs.open_report(request.report, {"topology", "scenario.yaml"}, bind_topology(request));
  const auto cluster = read_cluster(document, context);
  reply.take_warnings(context);

  const auto parts = survey(cluster);
  const auto bill = bill_of(cluster, prices, spares_in(document, cluster));
  reply.conclude(topology_verdict(parts));
  if (drawing) reply.write(*drawing, to_graphviz(cluster));
  if (report) reply.write(*report, topology_page(cluster, parts, bill));
  const Json::Object members = topology_json(cluster, parts, bill);
  const NamedFigures figures = figures_in(members);
  return {reply.answer(topology_text(cluster, parts, bill), members),
          {figures.begin(), figures.end()}};
}

}  // namespace

TopologyAnswer topology(const Experiment& scenario, const TopologyRequest& request,
                        Monitor* monitor) {
  return with_public_errors([&] { return describe_cluster(scenario, request, Reply{monitor}); });
}

Command topology_command() {
  return bound({.name = "topology",
                .summary = "Describe, price and draw a scenario's cluster",
                .example = "collsim topology pod.yaml --dot pod.dot"},
               bind_topology,
               [](const Arguments& arguments, const TopologyRequest& request, Monitor* monitor) {
                 return topology(scenario_in(arguments), request, monitor);
               });
}

}  // namespace collsim
