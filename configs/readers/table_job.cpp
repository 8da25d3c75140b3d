#include "configs/readers/table_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "configs/keys/keys.hpp"
#include "configs/tables/table.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

class TableJobReader {
 public:
  TableJobReader(const Section& section, Table table, bool names_algorithms, PartNames& names)
      : table_{std::move(table)},
        names_algorithms_{names_algorithms},
        gpus_{names.cluster().gpus()} {
    section.read("factor", factor_, read_real, 0, 1e6);
    section.read("size_factor", size_factor_, read_real, 0, 1e6);
    if (const auto groups = section.find("groups")) {
      for (const Field& group : groups->items()) groups_.push_back({group, names.gpus(group)});
    }
    for (const Table::Row& row : table_.rows()) add(row);
    for (std::size_t group = 0; group < groups_.size(); ++group) join(group);
  }

  Program program;
  std::vector<VertexId> ranks;  // by worker

 private:
  enum Column : std::uint8_t { rank, name, op, amount, group, after };

  struct Group {
    Field field;
    std::vector<VertexId> ranks;
    std::map<VertexId, std::vector<std::uint32_t>> calls;  // by rank
  };

  /// A rank has a stream for its compute, and one for each of its groups.
  struct Streams {
    std::uint32_t worker = 0;
    std::map<std::size_t, std::uint32_t> memberships;  // by group
    std::vector<EventId> rows;
  };

  [[nodiscard]] std::size_t index_in(const Table::Row& row, Column column, std::size_t count,
                                     std::string_view what) const {
    const WideNumber number = table_.number(row, column).number;
    if (number < 0 || number >= count || number != std::floor(number))
      table_.refuse(row, column, fmt::format("is none of the {} {}", count, what),
                    "they count from 0");
    return static_cast<std::size_t>(number);
  }

  std::uint32_t communication_of(const Table::Row& row, std::int64_t members) {
    const auto [entry, is_new] = known_.try_emplace({row.cells[op], row.cells[amount], members},
                                                    program.communications.size());
    if (!is_new) return entry->second;
    Communication& communication = program.communications.emplace_back();
    if (row.cells[op] == "barrier") return entry->second;
    const bool is_send = row.cells[op] == "send" && members == 2;
    constexpr std::array offered{Operation::all_reduce, Operation::reduce_scatter,
                                 Operation::all_gather, Operation::all_to_all};
    const auto* found =
        std::ranges::find(offered, row.cells[op], [](Operation one) { return name_of(one); });
    if (found == offered.end() && !is_send)
      table_.refuse(row, op, "is no operation of this group",
                    "write compute, barrier, all_reduce, reduce_scatter, all_gather, all_to_all, "
                    "or for two ranks send");
    const WideNumber bytes =
        table_.number(row, amount).number * factor_ * size_factor_ * (is_send ? 2 : 1);
    if (bytes < 0 || bytes > largest_size.count)
      table_.refuse(row, amount, "is not from 0 to 1 PiB", "sizes are in bytes");
    const Algorithm plain =
        is_send || *found == Operation::all_to_all ? Algorithm::naive : Algorithm::ring;
    communication =
        Collective{.op = is_send ? Operation::scatter : *found,
                   .algorithm = names_algorithms_ || is_send ? plain : Algorithm::automatic,
                   .count = members * std::max<std::int64_t>(std::llround(bytes / 2 / members), 1),
                   .type = DataType::bf16,
                   .is_send = is_send};
    return entry->second;
  }

  void add(const Table::Row& row) {
    const auto gpu = static_cast<VertexId>(index_in(row, rank, gpus_, "GPUs"));
    const auto [entry, is_new] =
        by_rank_.try_emplace(gpu, Streams{static_cast<std::uint32_t>(ranks.size())});
    Streams& own = entry->second;
    if (is_new) {
      ranks.push_back(gpu);
      program.workers.push_back({own.worker});
      program.programs.emplace_back();
    }
    Op step{.label = program.label(row.cells[name])};
    std::size_t stream = 0;
    const bool computes = row.cells[op] == "compute";
    if (!computes || !row.cells[group].empty()) {
      const std::size_t number = index_in(row, group, groups_.size(), "groups");
      step.membership = own.memberships.try_emplace(number, own.memberships.size()).first->second;
      stream = 1 + step.membership;
      std::vector<std::uint32_t>& calls = groups_[number].calls[gpu];
      if (!computes)
        calls.push_back(step.communication =
                            communication_of(row, std::ssize(groups_[number].ranks)));
    }
    if (computes) {
      const WideNumber work = table_.picoseconds(row, amount, "s") * factor_;
      if (work < 0 || work > longest_run.count())
        table_.refuse(row, amount, "is not from 0 to 50 days", "times are in seconds");
      step.work = Duration{std::llround(work)};
    }
    for (const std::string_view back : split_at(row.cells[after], ' ')) {
      if (back.empty()) continue;
      const WideNumber distance = leading_number(back).value_or(NumberWithUnit{}).number;
      if (distance < 1 || distance > own.rows.size())
        table_.refuse(row, after, "names no earlier row of this rank", "count back from this row");
      step.after.push_back(own.rows[own.rows.size() - static_cast<std::size_t>(distance)]);
    }
    program.programs[own.worker].add(stream, std::move(step));
    own.rows.push_back(program.programs[own.worker].event(stream));
  }

  void join(std::size_t number) {
    auto& [field, members, calls] = groups_[number];
    const bool all_come =
        calls.size() == members.size() &&
        std::ranges::all_of(members, [&calls = calls](VertexId member) {
          return calls.contains(member) && calls.at(member) == calls.begin()->second;
        });
    if (!all_come || members.empty())
      field.refuse(
          fmt::format("group {} is not used alike by all its ranks, and by them alone", number),
          "each makes the same calls, in one order");
    auto& workers = program.groups.emplace_back();
    for (const VertexId member : members) {
      const Streams& own = by_rank_.at(member);
      std::vector<Membership>& memberships = program.workers[own.worker].memberships;
      memberships.resize(own.memberships.size());
      memberships[own.memberships.at(number)] = {static_cast<std::uint32_t>(number),
                                                 static_cast<Rank>(workers.size())};
      workers.push_back(own.worker);
    }
  }

  Table table_;
  bool names_algorithms_;
  VertexId gpus_;
  double factor_ = 1;
  double size_factor_ = 1;
  std::vector<Group> groups_;
  std::map<VertexId, Streams> by_rank_;
  std::map<std::tuple<std::string, std::string, std::int64_t>, std::uint32_t> known_;
};

/// Each piece of a rank's compute takes the mean of those with its name.
void even_out(RankProgram& program) {
  std::map<std::uint32_t, std::pair<Seconds, double>> sums;
  for (const Op& op : program.streams.front())
    sums[op.label] = {sums[op.label].first + op.work, sums[op.label].second + 1};
  for (Op& op : program.streams.front())
    op.work = on_clock(sums[op.label].first / sums[op.label].second);
}

}  // namespace

Job read_table_job(const Field& field, const Scenario& so_far, std::span<const VertexId> gpus,
                   PartNames& names) {
  const Section section{field, keys::step_table};
  const Field text = section.need("table", "|");
  auto table =
      Table::find(text.text(), Location::whole(to_text(text.where()) + ": table"), [](auto titles) {
        return std::ranges::equal(titles, Words{"rank", "name", "op", "amount", "group", "after"});
      });
  if (!table || table->rows().empty())
    text.refuse("the table has no rows", "they stand under 'rank,name,op,amount,group,after'");
  TableJobReader reader{section, std::move(*table), !so_far.nccl, names};
  if (const auto even = section.find("even"); even && read_boolean(*even))
    std::ranges::for_each(reader.program.programs, even_out);
  Job job{.program = std::make_shared<const Program>(std::move(reader.program)),
          .recorded_steps = 1};
  section.read("recorded_steps", job.recorded_steps, read_count, 1'000'000'000);
  for (const VertexId rank : reader.ranks) job.gpus.push_back(gpus[rank]);
  return job;
}

}  // namespace collsim
