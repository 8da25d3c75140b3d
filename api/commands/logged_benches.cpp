#include "api/commands/logged_benches.hpp"

#include "configs/values/names.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

/// Of a folder's tests some may have failed, which must not hide the rest.
std::vector<LoggedRun> runs_at(const std::filesystem::path& path, const LogSelection& selection,
                               ParseContext& context) {
  std::vector<LoggedRun> runs;
  for (const std::filesystem::path& log : files_at(path)) {
    try {
      std::ranges::move(read_nccl_log(log, selection, context), std::back_inserter(runs));
    } catch (const BadInput& error) {
      if (log == path) throw;
      context.warn(error.diagnostic.where, error.diagnostic.problem, "this file is left out");
    }
  }
  if (runs.empty())
    throw BadInput{Location::whole(path.string()), "no log in this folder can be read",
                   "give the output of nccl-tests"};
  return runs;
}

}  // namespace

std::optional<Operation> chosen_collective(const option::Text& name) {
  const auto field = field_of(collective_flag, name);
  if (!field) return std::nullopt;
  const auto program = nccl_tests::named<Operation>(field->text(), nccl_tests::programs);
  return program ? *program : read_operation({"collective", field->tree(), field->where()});
}

LogSelection chosen_tables(const option::Text& collective, const option::Count& table) {
  constexpr int most_tables = 1'000'000;
  LogSelection selection{.op = chosen_collective(collective)};
  if (const auto field = field_of(table_flag, table))
    selection.table = read_count(*field, most_tables);
  return selection;
}

std::vector<BenchSource> benches_of_logs(const Paths& logs, const LogSelection& selection,
                                         const BenchSource& own, const InputLimits& limits,
                                         Reply& reply) {
  ParseContext context{limits, reply.inputs()};
  std::vector<BenchSource> logged;
  try {
    for (const auto& path : logs) {
      for (const auto& run : runs_at(path, selection, context))
        logged.push_back(bench_of_log(run, own, context));
    }
  } catch (const BadInput&) {
    reply.take_warnings(context);
    throw;
  }
  reply.take_warnings(context);
  return logged;
}

}  // namespace collsim
