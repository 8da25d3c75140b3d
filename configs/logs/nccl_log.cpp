#include "configs/logs/nccl_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "configs/document/input_files.hpp"
#include "configs/logs/log_tables.hpp"

namespace collsim {
namespace {

constexpr FileLimit log_limit{std::size_t{1} << 30, "leave out the lines with 'NCCL INFO'"};

void narrow(RankCounts& ranks, double fewest, double most) {
  const auto within = [](double count) { return std::clamp(count, 0.0, 0x1p31); };
  ranks.fewest = std::max<std::int64_t>(ranks.fewest, std::ceil(within(fewest) - 1e-9));
  ranks.most = std::min<std::int64_t>(ranks.most, std::floor(within(most) + 1e-9));
}

/// busbw / algbw = k (N - 1) / N, so N = 1 / (1 - ratio / k), as far as two decimals tell.
bool narrow_by_bandwidths(RankCounts& ranks, Operation op, double algbw, double busbw) {
  // A column is six wide, so past 1000 it has one decimal.
  const auto rounding = [](double rate) { return rate < 1000 ? 0.0051 : 5.1e-5 * rate; };
  if (algbw <= rounding(algbw)) return true;
  const double low = (busbw - rounding(busbw)) / (algbw + rounding(algbw));
  const double high = (busbw + rounding(busbw)) / (algbw - rounding(algbw));
  if (bus_factor(op, 1) == 1) return low <= 1 && 1 <= high;
  const double k = 2 * bus_factor(op, 2);
  const auto count = [&](double ratio) { return ratio < k ? 1 / (1 - ratio / k) : 0x1p31; };
  narrow(ranks, count(low), count(high));
  return true;
}

bool narrow_by_row(RankCounts& ranks, Operation op, const LogRow& row) {
  // sendrecv_perf prints "sum".
  if (row.reduces && *row.reduces != reduces(op) && op != Operation::send_recv) return false;
  if (row.root && (*row.root >= 0) != has_root(op)) return false;
  if (row.type && row.count > 0) {
    const double shards = 1.0 * row.size.count / (*row.count * width_of(*row.type));
    if (nccl_tests::shards(op, 2) > 1) {
      narrow(ranks, shards, shards);
    } else if (shards != 1) {
      return false;
    }
  }
  return !row.algbw || !row.busbw || narrow_by_bandwidths(ranks, op, *row.algbw, *row.busbw);
}

bool lists_every_rank(const LogTable& table) {
  return !table.hosts.empty() && table.hosts.rbegin()->first + 1 == std::ssize(table.hosts);
}

RankCounts listed_ranks(const LogTable& table) {
  if (table.hosts.empty()) return {.fewest = 2};
  const auto listed = table.hosts.rbegin()->first + 1;
  return lists_every_rank(table) ? RankCounts{listed, listed} : RankCounts{.fewest = listed};
}

/// Those of `ranks` with which every row could come from `op`, if there are any.
std::optional<RankCounts> ranks_that_fit(const LogTable& table, Operation op, RankCounts ranks) {
  for (const auto& row : table.rows) {
    if (!narrow_by_row(ranks, op, row)) return std::nullopt;
  }
  return ranks.fewest <= ranks.most ? std::optional{ranks} : std::nullopt;
}

/// None for a table that is of some other collective than `wanted`.
std::optional<Operation> inferred_operation(const LogTable& table,
                                            std::optional<Operation> wanted) {
  std::vector<Operation> possible;
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    if (!ranks_that_fit(table, Operation(index), listed_ranks(table))) continue;
    possible.push_back(Operation(index));
    names.push_back(operation_names.at(index));
  }
  const auto is_possible = [&](auto op) { return op && std::ranges::count(possible, *op) > 0; };
  if (wanted) return possible.empty() || is_possible(wanted) ? wanted : std::nullopt;
  const auto mentioned = nccl_tests::named<Operation>(table.mentioned, nccl_tests::programs);
  if (is_possible(mentioned)) return mentioned;
  if (possible.size() == 1) return possible.front();
  throw BadInput{
      table.where,
      fmt::format("this table does not name its collective, and its rows fit {}",
                  names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))),
      fmt::format("name it, as in --collective {}", names.empty() ? "all_reduce" : names.front())};
}

std::optional<Operation> operation_of(const LogTable& table, std::optional<Operation> wanted,
                                      ParseContext& context) {
  if (table.program.empty()) return inferred_operation(table, wanted);
  const auto op = nccl_tests::named<Operation>(table.program, nccl_tests::programs);
  if (wanted && op != wanted) return std::nullopt;
  if (!op) {
    context.warn(table.where, fmt::format("the table of {} is left out", in_quotes(table.program)),
                 "collsim has no such collective");
  }
  return op;
}

std::int64_t count_nodes(const LogTable& table) {
  std::map<std::string_view, std::int64_t> gpus;
  for (const auto& [rank, host] : table.hosts) ++gpus[host];
  const auto [fewest, most] =
      std::ranges::minmax_element(gpus, {}, [](const auto& host) { return host.second; });
  if (fewest->second != most->second) {
    throw BadInput{
        table.where,
        fmt::format("host {} has {} of this table's ranks, and {} has {}", in_quotes(most->first),
                    most->second, in_quotes(fewest->first), fewest->second),
        "only runs with equally many GPUs on every host can be compared"};
  }
  return std::ssize(gpus);
}

void warn_of_repeats(const LogTable& table, ParseContext& context) {
  std::set<std::tuple<Bytes, std::optional<DataType>, Reduction, std::optional<std::int64_t>>> seen;
  for (const auto& row : table.rows) seen.emplace(row.size, row.type, row.reduction, row.root);
  if (seen.size() == 1 || 2 * seen.size() > table.rows.size()) return;
  context.warn(table.where, "sizes repeat in this table, as when jobs run side by side",
               "every row is taken as a measurement of one such job");
}

LoggedRun understood(const LogTable& table, Operation op, ParseContext& context) {
  if (table.split) {
    context.warn(table.where,
                 "the ranks ran in groups side by side, and the first is predicted alone",
                 "groups that share a NIC or an uplink are slower than that");
  }
  const auto listed = listed_ranks(table);
  auto ranks = ranks_that_fit(table, op, listed);
  // A list that was shortened for pasting looks whole.
  if (!ranks) ranks = ranks_that_fit(table, op, {.fewest = listed.fewest});
  LoggedRun run{.where = table.where,
                .op = op,
                .ranks = ranks.value_or(listed),
                .gpus_per_thread = table.gpus_per_thread,
                .launching = table.launching,
                .settings = table.settings,
                .uses_graphs = table.uses_graphs,
                .has_wrong_values =
                    table.failed || std::ranges::any_of(table.rows, &LogRow::has_wrong_values),
                .gpus = table.gpus,
                .typed = table.rows.front().type.has_value()};
  for (const auto& [rank, host] : table.hosts) run.hosts.insert(host);
  if (table.iterations > 0) run.iterations = *table.iterations;
  if (lists_every_rank(table) && run.ranks.allows(listed.most)) run.nodes = count_nodes(table);
  for (const auto& row : table.rows) {
    const auto root = std::clamp<std::int64_t>(row.root.value_or(0), 0, RankCounts{}.most);
    run.cases.push_back({.size = row.size,
                         .type = row.type.value_or(DataType::fp32),
                         .reduction = row.reduction,
                         .root = static_cast<Rank>(root),
                         .measured = row.time});
  }
  warn_of_repeats(table, context);
  return run;
}

}  // namespace

std::vector<LoggedRun> read_nccl_log(const std::filesystem::path& file,
                                     const LogSelection& selection, ParseContext& context) {
  const auto whole = Location::whole(file.string());
  auto tables = find_tables(context.files.text(file, {}, log_limit), whole, context);
  if (tables.empty()) {
    throw BadInput{whole, "no rows of nccl-tests are found here",
                   "give its output, or a CSV with the columns 'size' (bytes) and 'time' (us)"};
  }
  if (selection.table > std::ssize(tables)) {
    throw BadInput{whole, fmt::format("there is no table {}", *selection.table),
                   fmt::format("the log has {}, numbered from 1", tables.size())};
  }
  if (selection.table) tables = {tables[*selection.table - 1]};

  std::vector<LoggedRun> runs;
  for (const auto& table : tables) {
    if (const auto op = operation_of(table, selection.op, context)) {
      runs.push_back(understood(table, *op, context));
    }
  }
  if (!runs.empty()) return runs;
  throw BadInput{
      whole,
      fmt::format("no table here is of {}",
                  selection.op ? name_of(*selection.op) : "a collective that collsim has"),
      "without --collective, every table is read"};
}

}  // namespace collsim
