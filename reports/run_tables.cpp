#include "reports/run_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"
#include "reports/topology_report.hpp"

namespace collsim {

std::vector<double> link_loads(const Cluster& cluster, const RunResult& result) {
  std::vector<double> loads(cluster.links());
  if (result.time == Seconds{}) return loads;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Bandwidth rate{result.details->carried[link] / result.time.count()};
    loads[link] = rate / cluster.cable_of(link).spec.bandwidth;
  }
  return loads;
}

std::string links_csv(const Cluster& cluster, const RunResult& result) {
  const std::vector<double> loads = link_loads(cluster, result);
  std::string table = "from,to,medium,bandwidth_bytes_per_s,bytes,utilization";
  table += cluster.lossless ? ",paused_s\n" : "\n";
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Cable& cable = cluster.cable_of(link);
    table += fmt::format(
        "{},{},{},{:.0f},{:.0f},{:.6g}", csv_text(cluster.name(cluster.source(link))),
        csv_text(cluster.name(cluster.target(link))), medium_word(cable.medium),
        cable.spec.bandwidth.bytes_per_second, result.details->carried[link], loads[link]);
    table += cluster.lossless ? fmt::format(",{:.6g}\n", result.details->paused_s[link]) : "\n";
  }
  return table;
}

std::string outputs_npy(DataType type, const CheckResult& check) {
  const DataType saved =
      is_integer(type) || type == DataType::fp64 || type == DataType::fp16 ? type : DataType::fp32;
  std::string elements;
  std::vector<std::size_t> lengths;
  for (const std::vector<std::byte>& output : check.outputs) {
    if (output.empty()) continue;
    std::vector<double> values(lengths.emplace_back(output.size() / width_of(type)));
    std::vector<std::byte> row = output;
    if (saved != type) {
      row.resize(values.size() * width_of(saved));
      decode(type, output.data(), values.size(), values.data());
      encode(saved, values.data(), values.size(), row.data());
    }
    elements.append(reinterpret_cast<const char*>(row.data()), row.size());
  }
  // Rows of unequal lengths follow each other in one.
  const bool is_even = !lengths.empty() && std::ranges::min(lengths) == std::ranges::max(lengths);
  const char kind = is_integer(saved) ? "ui"[int{is_signed(saved)}] : 'f';
  const std::string header = fmt::format(
      "{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}), }}", kind, width_of(saved),
      is_even ? fmt::format("{}, {}", lengths.size(), lengths.front())
              : fmt::format("{},", elements.size() / width_of(saved)));
  // With its ten bytes of magic, version and length, the header fills 128.
  return std::string{"\x93NUMPY\1\0\x76\0", 10} + fmt::format("{:<117}\n", header) + elements;
}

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

std::string timings_csv(const Workload& workload, const RunResult& result) {
  const std::vector<VertexId> gpus = workload.gpus();
  std::string table = "iteration,rank,start_s,end_s\n";
  for (std::size_t iteration = 0; iteration < result.timings.size(); ++iteration) {
    for (Rank rank = 0; rank < gpus.size(); ++rank) {
      const auto [start, end] = result.timings[iteration][rank];
      table += fmt::format("{},{},{},{}\n", iteration, gpus[rank], Seconds{start}.count(),
                           Seconds{end}.count());
    }
  }
  return table;
}

}  // namespace collsim
