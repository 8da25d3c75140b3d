#include "reports/ops_csv.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/studies/replay/worker_grid.hpp"

namespace collsim {

std::string ops_csv(const RecordedJob& job) {
  const std::int64_t stages = grid_of(job).stages.count();
  std::string table =
      "dp_rank,stage,rank,step,optype,start_ts,duration,seq_id,mc,mb_id,gmc,group\n";
  std::map<std::uint32_t, std::int64_t> counted;
  const RecordedOp* before = nullptr;
  for (const RecordedOp& op : job.ops) {
    if (before != nullptr && (before->worker != op.worker || before->step != op.step))
      counted.clear();
    before = &op;
    const auto& [rank, dp_rank, stage] = job.workers[op.worker];
    fmt::format_to(std::back_inserter(table), "{},{},{},{},{},{:.9f},{:.9f},{},{},{},{},{}\n",
                   dp_rank, stage, rank, op.step, job.kinds[op.kind].name, op.start.count(),
                   (op.end - op.start).count(), counted[op.kind]++,
                   op.chunk < 0 ? -1 : op.chunk / stages, op.micro_batch, op.chunk, op.group);
  }
  return table;
}

}  // namespace collsim
