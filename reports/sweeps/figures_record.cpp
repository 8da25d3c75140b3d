#include "reports/sweeps/figures_record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace collsim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErrorRange, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Doubt, about, range)

namespace {

/// Calls `visit(key, member)` for each member but the status.
template <class SomeFigures, class Visit>
void visit_members(SomeFigures& figures, const Visit& visit) {
  if (!figures.done()) return visit("reason", figures.reason);
  visit("time_s", figures.times.p50);
  visit("trials", figures.times.count);
  visit("mean_s", figures.times.mean);
  visit("p99_s", figures.times.p99);
  visit("max_s", figures.times.max);
  visit("min_s", figures.times.min);
  visit("warnings", figures.warnings);
  visit("run", figures.of_run);
  visit("library", figures.library);
  visit("fidelity", figures.fidelity);
  visit("algorithm", figures.algorithm);
  visit("protocol", figures.protocol);
  visit("algbw_bytes_per_s", figures.algbw.bytes_per_second);
  visit("busbw_bytes_per_s", figures.busbw.bytes_per_second);
  visit("doubts", figures.doubts);
  visit("timing_error", figures.timing_error);
  visit("range_low", figures.range.low);
  visit("range_high", figures.range.high);
  if (figures.campaign) {
    visit("campaign_s", figures.campaign->time);
    visit("campaign_percentiles_s", figures.campaign->percentiles_s);
    visit("campaign_tokens", figures.campaign->tokens);
    visit("campaign_work_s", figures.campaign->work);
  }
  if (figures.fleet) {
    visit("mean_wait_s", figures.fleet->mean_wait);
    visit("p90_wait_s", figures.fleet->p90_wait);
    visit("fleet_goodput", figures.fleet->goodput);
  }
  if (!figures.training) return;
  visit("layout", figures.training->layout);
  visit("tokens_per_s", figures.training->tokens_per_s);
  visit("model_flops_per_gpu_per_s", figures.training->model_flops_per_gpu_per_s);
  visit("memory_per_gpu_bytes", figures.training->memory.count);
  visit("gpu_memory_bytes", figures.training->gpu_memory.count);
}

}  // namespace

std::string to_record(const Figures& figures) {
  nlohmann::json record{{"status", status_names.at(std::size_t(figures.status))}};
  visit_members(figures, [&]<class Member>(const char* key, const Member& member) {
    if constexpr (std::is_same_v<Member, Seconds>) {
      record[key] = member.count();
    } else {
      record[key] = member;
    }
  });
  return record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Figures> from_record(std::string_view record) {
  try {
    auto members = nlohmann::json::parse(record);
    // The first release stored none of these.
    members.emplace("min_s", members.value("time_s", 0.0));
    members.emplace("warnings", nlohmann::json::array());
    members.emplace("run", nlohmann::json::array());
    members.emplace("range_low", 1);
    members.emplace("range_high", 1);
    members.emplace("doubts", nlohmann::json::array());
    members.emplace("timing_error", 0);
    members.emplace("layout", "");
    members.emplace("fidelity", "");
    const auto* status = std::ranges::find(status_names, members.at("status").get<std::string>());
    if (status == status_names.end()) return std::nullopt;
    Figures figures{static_cast<Figures::Status>(status - status_names.begin())};
    if (members.contains("campaign_s")) figures.campaign.emplace();
    if (members.contains("mean_wait_s")) figures.fleet.emplace();
    if (members.contains("tokens_per_s")) figures.training.emplace();
    visit_members(figures, [&]<class Member>(const char* key, Member& member) {
      if constexpr (std::is_same_v<Member, Seconds>) {
        member = Seconds{members.at(key).get<double>()};
      } else {
        members.at(key).get_to(member);
      }
    });
    return figures;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace collsim
