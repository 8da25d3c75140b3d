#include "configs/recorded/flight_dump.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <regex>

namespace collsim {
namespace {

/// A send is named "nccl:send 1->0", by the ranks within its group.
std::optional<std::int64_t> peer_in(const std::string& name,
                                    const std::vector<std::int64_t>& members, std::int64_t rank) {
  static const std::regex hop{R"((?:->|<-)(\d{1,9})$)"};
  std::smatch found;
  if (!std::regex_search(name, found, hop)) return rank;
  const std::size_t peer = std::stoul(found[1]);
  return peer < members.size() ? members[peer] : rank;
}

}  // namespace

std::int64_t rank_of_dump(const Location& file) {
  static const std::regex last_number{R"((\d{1,9})\D*$)"};
  const std::string name = std::filesystem::path{*file.origin}.filename();
  if (std::smatch found; std::regex_search(name, found, last_number)) return std::stoll(found[1]);
  throw BadInput{file, "the name of this dump does not end in its rank",
                 "keep PyTorch's names, such as nccl_trace_rank_3"};
}

FlightDump read_flight_dump(const std::string& json, std::int64_t rank, const Location& file) try {
  const auto whole = nlohmann::json::parse(json);
  FlightDump dump;
  for (const auto& [name, config] : whole.at("pg_config").items()) {
    const auto& ranks = config.at("ranks");
    dump.groups[name] = {
        config.value("desc", ""),
        ranks.is_string() ? nlohmann::json::parse(ranks.get<std::string>()) : ranks};
  }
  if (!whole.contains("entries")) return dump;
  for (const auto& entry : whole["entries"]) {
    FlightDump::Call call{.group = entry.at("process_group").at(0),
                          .number = entry.at("collective_seq_id"),
                          .name = entry.at("profiling_name"),
                          .has_ended = entry.at("state") == "completed"};
    call.name.erase(0, call.name.find(':') + 1);
    if (entry.value("is_p2p", false))
      call.peer = peer_in(call.name, dump.groups[call.group].ranks, rank);
    if (call.peer != rank)
      dump.calls.push_back(std::move(call));  // a batch's own entry has no peer
  }
  return dump;
} catch (const nlohmann::json::exception& error) {
  const std::string_view cause = error.what();
  throw BadInput{file,
                 "this is not a whole dump of PyTorch's flight recorder: " +
                     in_quotes(cause.substr(cause.find("] ") + 2)),
                 "one from PyTorch 2.4 or later has 'pg_config' and 'entries'"};
}

}  // namespace collsim
