#include "configs/readers/campaign_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "configs/job_lists/listed_jobs.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_spares = 1'000'000;

const TrainingFacts& trained_in(const Scenario& scenario, const Field& needed_by,
                                const std::string& hint) {
  for (const Job& job : scenario.workload.jobs) {
    if (job.training) return *job.training;
  }
  needed_by.refuse("'" + needed_by.name() + "' needs a scenario with 'training', outside a fleet",
                   hint);
}

/// A count, or a share of the nodes, rounded up.
std::int64_t read_spares(const Field& field, const Cluster& cluster) {
  const auto share = leading_number(field.text());
  if (!share || share->unit != "%") return read_integer(field, 0, most_spares);
  const bool is_share = share->number >= 0 && share->number <= 100;
  if (!is_share) field.must_be("from 0 to 100%", "for example 2%");
  return std::llround(std::ceil(share->number / 100 * cluster.nodes.size() - 1e-9));
}

ByPart read_failure_rates(const Field& field) {
  if (field.is_scalar() && leading_number(field.text()))
    field.refuse("'mtbf' must say of which part", "for example {node: 154 days}");
  Section section{field, keys::mtbf};
  if (const auto preset = section.find("preset")) {
    const YamlTree base = mtbf_preset({field.name(), preset->tree(), preset->where()});
    section = {{field.name(), overlaid(base, section.tree()), field.where()}, keys::mtbf};
  }
  ByPart rates{};
  for (std::size_t part = 0; part < rates.size(); ++part) {
    if (const auto mean = section.find(part_names.at(part));
        mean && lower_case(mean->text()) != "never")
      rates.at(part) = 1 / read_span(*mean).count();
  }
  return rates;
}

Checkpoints read_checkpoints(const Field& field, const Scenario& so_far, ParseContext& context) {
  constexpr double bytes_a_parameter = 14;  // a weight in 16 bits, and Adam's 12
  constexpr Bandwidth to_the_host = 20_GBps;
  const Section section{field, keys::checkpoint};
  const Field given = section.one_of({"cost", "bandwidth"});
  Seconds writing{};
  Seconds copying{};
  if (given.name() == "cost") {
    writing = read_span_or_zero(given);
  } else {
    const TrainingFacts& facts = trained_in(so_far, given, "give the checkpoint's 'cost'");
    const double bytes = bytes_a_parameter * facts.parameters;
    writing = Seconds{bytes / read_bandwidth(given).bytes_per_second};
    copying = Seconds{bytes / facts.parallelism.gpus() / to_the_host.bytes_per_second};
  }
  bool is_asynchronous = false;
  section.read("asynchronous", is_asynchronous, read_boolean);
  section.read("stall", copying, read_span_or_zero);
  if (!is_asynchronous) context.warn_unused(section, "stall", "without 'asynchronous: true'");
  Checkpoints checkpoints = is_asynchronous ? Checkpoints{copying, writing} : Checkpoints{writing};
  if (const auto every = section.find("every"); every && lower_case(every->text()) != "auto")
    checkpoints.every = read_span(*every);
  return checkpoints;
}

}  // namespace

Seconds read_span_or_zero(const Field& field) {
  const auto number = leading_number(field.text());
  return number && number->number == 0 ? Seconds{} : read_span(field);
}

Hardships read_hardships(const Section& section, const Scenario& so_far, ParseContext& context) {
  Hardships hardships;
  section.read("mtbf", hardships.failures_per_s, read_failure_rates);
  for (const char* key : {"detect", "restart"}) {
    if (const auto time = section.find(key)) hardships.restart += read_span_or_zero(*time);
  }
  if (const auto checkpoint = section.find("checkpoint"))
    hardships.checkpoints = read_checkpoints(*checkpoint, so_far, context);
  section.read("repair", hardships.repair, read_span_or_zero);
  section.read("spares", hardships.spares, read_spares, *so_far.cluster);
  if (const auto outages = section.find("outages")) {
    hardships.outages = read_outages(read_embedded_file(*outages));
    const std::int64_t nodes = std::ssize(so_far.cluster->nodes) + hardships.spares;
    if (const auto others =
            std::erase_if(hardships.outages, [&](const Outage& one) { return one.node >= nodes; });
        others > 0)
      context.warn(outages->where(),
                   fmt::format("outages of nodes from {} up are left out: {}", nodes, others),
                   "nodes count from 0, and the spares are the last");
  }
  if (!section.has("mtbf")) context.warn_unused(section, "repair", "without 'mtbf'");
  if (section.has("outages")) return hardships;
  if (!section.has("mtbf")) {
    for (const char* key : {"detect", "restart"})
      context.warn_unused(section, key, "without 'mtbf'");
  }
  if (hardships.spares > 0 && hardships.repair == Seconds{})
    context.warn(section.need("spares", "").where(),
                 "the spares only add to the bill: a failed node is replaced at once",
                 "give 'repair'");
  return hardships;
}

Campaign read_campaign(const Field& field, const Scenario& so_far, const Prices& prices,
                       ParseContext& context) {
  const Section section{field, keys::campaign};
  const Field length = section.one_of({"tokens", "steps"});
  Campaign campaign{read_hardships(section, so_far, context), read_amount(length)};
  const bool in_range = campaign.runs >= 1 && campaign.runs <= 1e20;
  if (!in_range) length.must_be("from 1 to 10^20", "for example 15T");
  const std::vector<Job>& jobs = so_far.workload.jobs;
  const auto trainer =
      std::ranges::find_if(jobs, [](const Job& job) { return job.training != nullptr; });
  if (trainer != jobs.end() || length.name() == "tokens") {
    const double in_a_run = 1.0 * trained_in(so_far, length, "count 'steps'").tokens_per_step *
                            so_far.workload.iterations;
    if (length.name() == "tokens") {
      campaign.runs /= in_a_run;
      campaign.awaited = trainer - jobs.begin();
    }
    campaign.tokens = campaign.runs * in_a_run;
  }
  campaign.bill = bill_of(*so_far.cluster, prices, campaign.spares);
  return campaign;
}

std::int64_t spares_in(const Document& document, const Cluster& cluster) {
  const auto spares = descendant(document.root(), "campaign.spares");
  return spares ? read_spares({"spares", spares, spares->where}, cluster) : 0;
}

}  // namespace collsim
