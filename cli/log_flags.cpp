#include "cli/log_flags.hpp"

#include "cli/common_flags.hpp"
#include "configs/readers/collective_names.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {

std::optional<Operation> chosen_collective(const Arguments& arguments) {
  const auto field = arguments.find(collective_flag);
  if (!field) return std::nullopt;
  const auto program = nccl_tests::named<Operation>(field->text(), nccl_tests::programs);
  return program ? *program : read_operation({"collective", field->tree(), field->where()});
}

std::vector<BenchSource> replay_logs(std::span<const std::string> logs, const BenchSource& own,
                                     const Arguments& arguments, const Console& console) {
  constexpr int most_tables = 1'000'000;
  LogSelection selection{.op = chosen_collective(arguments)};
  if (const auto field = arguments.find(table_flag)) {
    selection.table = read_count(*field, most_tables);
  }
  ParseContext context{read_limits(arguments)};
  std::vector<BenchSource> replays;
  try {
    for (const auto& log : logs) {
      for (const auto& run : read_nccl_log(log, selection, context)) {
        replays.push_back(replay_of(run, own, context));
      }
    }
  } catch (const BadInput&) {
    report_warnings(context, console);
    throw;
  }
  report_warnings(context, console);
  return replays;
}

}  // namespace collsim
