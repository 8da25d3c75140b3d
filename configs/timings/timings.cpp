#include "configs/timings/timings.hpp"

#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "configs/document/input_files.hpp"

namespace collsim {
namespace {

constexpr FileLimit timings_limit{std::size_t{512} << 20, "record fewer steps"};

std::vector<TimingRow> rows_of_file(const std::string& path, const Collective& collective,
                                    ParseContext& context) {
  const auto text = context.files.text(path, {}, timings_limit);
  const auto file = Location::whole(path);
  const auto first = text.find_first_not_of(" \t\n");
  const bool is_json = first != std::string::npos && text[first] == '{';
  return is_json ? rows_of_trace(text, file, collective, context)
                 : rows_of_table(text, file, context);
}

Seconds seconds_in(WideNumber picoseconds) {
  return Seconds{static_cast<double>(picoseconds / 1e12L)};
}

using RowsByIteration = std::map<std::int64_t, std::map<Rank, TimingRow>>;

RowsByIteration rows_by_iteration(std::span<const std::string> files, const Collective& collective,
                                  ParseContext& context) {
  std::unordered_map<std::int64_t, Rank> rank_of;
  for (Rank rank = 0; rank < collective.rank_count(); ++rank)
    rank_of[collective.ranks[rank]] = rank;

  RowsByIteration by_iteration;
  std::vector<std::int64_t> rows_so_far(collective.rank_count());
  for (const auto& file : files) {
    for (const auto& row : rows_of_file(file, collective, context)) {
      const auto rank = rank_of.find(row.gpu);
      if (rank == rank_of.end()) {
        throw BadInput{row.where,
                       fmt::format("rank {} takes no part in the scenario's collective", row.gpu),
                       "a rank is a GPU's number in the cluster, from 0"};
      }
      if (row.duration < 0 || row.duration > longest_run.count()) {
        throw BadInput{row.where,
                       row.duration < 0 ? "this ends before it starts" : "this lasts over 50 days",
                       "check the columns and their units"};
      }
      const auto iteration = row.iteration.value_or(rows_so_far[rank->second]++);
      const auto [kept, is_new] = by_iteration[iteration].emplace(rank->second, row);
      if (!is_new) {
        throw BadInput{row.where, fmt::format("rank {} has iteration {} twice", row.gpu, iteration),
                       fmt::format("the other is at {}", to_text(kept->second.where))};
      }
    }
  }
  return by_iteration;
}

}  // namespace

Observation read_observation(std::span<const std::string> files, const Collective& collective,
                             ParseContext& context) {
  const auto by_iteration = rows_by_iteration(files, collective, context);
  Observation observation;
  std::int64_t number = 0;
  const std::map<Rank, TimingRow>* before = nullptr;
  for (const auto& [iteration, rows] : by_iteration) {
    for (const auto& [rank, row] : rows) {
      observation.push_back({number, rank, seconds_in(row.duration)});
      if (before == nullptr || !before->contains(rank)) continue;
      if (const auto& last = before->at(rank); row.start && last.start) {
        observation.back().pause = seconds_in(*row.start - *last.start - last.duration);
      }
    }
    before = &rows;
    ++number;
  }
  return observation;
}

}  // namespace collsim
