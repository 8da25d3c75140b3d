#include "api/commands/bench_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "configs/values/names.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

constexpr Flag first_flag{"--minbytes", "SIZE", "The first size", "-b"};
constexpr Flag last_flag{"--maxbytes", "SIZE", "The bound on the last size", "-e"};
constexpr Flag step_flag{"--stepbytes", "SIZE", "Add this to each size; by default 1M", "-i"};
constexpr Flag factor_flag{"--stepfactor", "N", "Multiply each size by this instead", "-f"};
constexpr Flag type_flag{"--datatype", "TYPE", "The element type, or all", "-d"};
constexpr Flag reduction_flag{"--op", "NAME", "sum, prod, min, max, avg or all", "-o"};
constexpr Flag root_flag{"--root", "RANK", "The root, or all", "-r"};
constexpr Flag iterations_flag{"--iters", "N", "Iterations to time; by default 20", "-n"};
constexpr Flag warmup_flag{"--warmup_iters", "N", "Untimed iterations, which change nothing", "-w"};
constexpr Flag host_threads_flag{"--nthreads", "N", "Host threads, which change nothing", "-t"};
constexpr Flag aggregated_flag{"--agg_iters", "N", "Operations in one group; by default 1", "-m"};
constexpr Flag blocking_flag{"--blocking", "N", "Wait for each operation, if above 0", "-z"};
constexpr Flag sizes_flag{"--sizes", "A,B,...", "List the sizes instead"};

constexpr std::size_t most_bench_rows = 100'000;
constexpr std::int64_t most_bench_iterations = 1'000'000;

void limit_rows(std::size_t rows) {
  if (rows <= most_bench_rows) return;
  throw BadInput{
      {},
      fmt::format("the table would have more rows than the limit of {}", most_bench_rows),
      "take longer steps, as with -f 2"};
}

std::vector<Bytes> listed_sizes(const Field& field, const BenchRequest& request,
                                BenchHeading& heading) {
  for (const auto& [flag, is_given] : {std::pair{first_flag, request.minbytes.has_value()},
                                       {last_flag, request.maxbytes.has_value()},
                                       {step_flag, request.stepbytes.has_value()},
                                       {factor_flag, request.stepfactor.has_value()}}) {
    if (!is_given) continue;
    field.refuse(fmt::format("--sizes and {} cannot go together", flag.short_name),
                 "keep one of them");
  }
  std::vector<Bytes> sizes;
  for (const auto size : split_at(field.text(), ',')) {
    sizes.push_back(
        read_size({field.name(), scalar_tree(std::string{size}, field.where()), field.where()}));
  }
  if (sizes.empty()) field.must_be("one or more sizes", "for example 8,1K,64M");
  heading.first = std::ranges::min(sizes);
  heading.last = std::ranges::max(sizes);
  heading.step = "0(listed)";
  return sizes;
}

std::vector<Bytes> stepped_sizes(const BenchRequest& request, Bytes usual, BenchHeading& heading) {
  const auto size_from = [](const Flag& flag, const option::Text& given, Bytes otherwise) {
    const auto field = field_of(flag, given);
    return field ? read_size(*field) : otherwise;
  };
  const Bytes first = heading.first = size_from(first_flag, request.minbytes, usual);
  const Bytes last = heading.last = size_from(last_flag, request.maxbytes, usual);
  const Bytes step = size_from(step_flag, request.stepbytes, 1_MiB);
  const auto field = field_of(factor_flag, request.stepfactor);
  const auto factor = field ? read_integer(*field, 1, largest_size.count) : 1;
  if (first > last) {
    throw BadInput{
        {},
        fmt::format("the first size, {}, is above the last, {}", to_text(first), to_text(last)),
        "give both, as in -b 8 -e 8G"};
  }
  if (factor > 1 ? first == 0_B : step == 0_B) {
    throw BadInput{{},
                   "the sizes would never grow",
                   factor > 1 ? "with -f, -b must be above 0" : "-i must be above 0"};
  }
  heading.step =
      factor > 1 ? fmt::format("{}(factor)", factor) : fmt::format("{}(bytes)", step.count);
  std::vector<Bytes> sizes{first};
  while (factor > 1 ? sizes.back() <= last / factor : sizes.back() + step <= last) {
    sizes.push_back(factor > 1 ? sizes.back() * factor : sizes.back() + step);
    limit_rows(sizes.size());
  }
  return sizes;
}

/// The flag's one value, or `all`, or else `usual`.
template <typename Value, typename Reader>
std::vector<Value> chosen_values(const std::optional<Field>& field, Value usual,
                                 const std::vector<Value>& all, Reader reader) {
  if (!field) return {usual};
  return lower_case(field->text()) == "all" ? all : std::vector<Value>{reader(*field)};
}

std::vector<DataType> chosen_types(const BenchRequest& request, const Collective& collective) {
  using enum DataType;
  return chosen_values(
      field_of(type_flag, request.datatype), collective.type,
      {int8, uint8, int32, uint32, int64, uint64, fp16, fp32, fp64, bf16, fp8_e4m3, fp8_e5m2},
      read_data_type);
}

std::vector<Reduction> chosen_reductions(const BenchRequest& request,
                                         const Collective& collective) {
  using enum Reduction;
  auto reductions = chosen_values(field_of(reduction_flag, request.op), collective.reduction,
                                  {sum, prod, max, min, mean}, read_reduction);
  if (!reduces(collective.op)) reductions.resize(1);
  return reductions;
}

std::vector<Rank> chosen_roots(const BenchRequest& request, const Collective& collective) {
  std::vector<Rank> all(has_root(collective.op) ? collective.rank_count() : 1);
  std::iota(all.begin(), all.end(), 0);
  const auto field = field_of(root_flag, request.root);
  if (field && field->text() == "-1") return all;
  return chosen_values(field, collective.root, all, [&](const Field& root) {
    return static_cast<Rank>(read_integer(root, 0, collective.rank_count() - 1));
  });
}

/// A listed size stays as it is if its shards are whole elements, as older nccl-tests ran it.
Bytes size_to_run(Bytes size, bool listed, const Collective& collective, DataType type) {
  const auto unit = width_of(type) * nccl_tests::shards(collective.op, collective.rank_count());
  if (listed && size.count % unit == 0) return size;
  return rounded_size(size, collective.op, type, collective.rank_count());
}

}  // namespace

Bindings bind_rows(BenchRequest& request) {
  return {{first_flag, &request.minbytes},
          {last_flag, &request.maxbytes},
          {step_flag, &request.stepbytes},
          {factor_flag, &request.stepfactor},
          {type_flag, &request.datatype},
          {reduction_flag, &request.op},
          {root_flag, &request.root},
          {iterations_flag, &request.iters},
          {warmup_flag, &request.warmup_iters},
          {host_threads_flag, &request.nthreads},
          {aggregated_flag, &request.agg_iters},
          {blocking_flag, &request.blocking},
          {sizes_flag, &request.sizes}};
}

BenchHeading read_rows(const BenchRequest& request, Bench& bench) {
  const Collective& collective = bench.collective();
  BenchHeading heading;
  if (collective.iterations > 1) bench.iterations = collective.iterations;
  if (const auto field = field_of(iterations_flag, request.iters)) {
    bench.iterations = read_integer(*field, 1, most_bench_iterations);
  }
  if (const auto field = field_of(warmup_flag, request.warmup_iters)) {
    heading.warmup = read_integer(*field, 0, most_bench_iterations);
  }
  if (const auto field = field_of(host_threads_flag, request.nthreads)) read_count(*field, 1024);
  if (const auto field = field_of(aggregated_flag, request.agg_iters))
    bench.launching.aggregated = read_integer(*field, 1, most_bench_iterations);
  bench.launching.blocking = request.blocking > 0;
  const auto listed = field_of(sizes_flag, request.sizes);
  const auto sizes = listed ? listed_sizes(*listed, request, heading)
                            : stepped_sizes(request, collective.size(), heading);
  const auto types = chosen_types(request, collective);
  const auto reductions = chosen_reductions(request, collective);
  const auto roots = chosen_roots(request, collective);
  limit_rows(sizes.size() * types.size() * reductions.size() * roots.size());
  for (const DataType type : types) {
    for (const Reduction reduction : reductions) {
      for (const Rank root : roots) {
        for (const Bytes size : sizes) {
          bench.cases.push_back(
              {size_to_run(size, listed.has_value(), collective, type), type, reduction, root});
        }
      }
    }
  }
  return heading;
}

}  // namespace collsim
