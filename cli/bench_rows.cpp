#include "cli/bench_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "configs/readers/collective_names.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

constexpr Flag first_flag{"--minbytes", "SIZE", "The first size", false, "-b"};
constexpr Flag last_flag{"--maxbytes", "SIZE", "The bound on the last size", false, "-e"};
constexpr Flag step_flag{"--stepbytes", "SIZE", "Add this to each size; by default 1M", false,
                         "-i"};
constexpr Flag factor_flag{"--stepfactor", "N", "Multiply each size by this instead", false, "-f"};
constexpr Flag type_flag{"--datatype", "TYPE", "The element type, or all", false, "-d"};
constexpr Flag reduction_flag{"--op", "NAME", "sum, prod, min, max, avg or all", false, "-o"};
constexpr Flag root_flag{"--root", "RANK", "The root, or all", false, "-r"};
constexpr Flag iterations_flag{"--iters", "N", "Iterations to time; by default 20", false, "-n"};
constexpr Flag warmup_flag{"--warmup_iters", "N", "Untimed iterations, which change nothing", false,
                           "-w"};
constexpr Flag host_threads_flag{"--nthreads", "N", "Host threads, which change nothing", false,
                                 "-t"};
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

std::vector<Bytes> listed_sizes(const Field& field, const Arguments& arguments,
                                BenchHeading& heading) {
  for (const auto& flag : {first_flag, last_flag, step_flag, factor_flag}) {
    if (!arguments.has(flag)) continue;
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

std::vector<Bytes> stepped_sizes(const Arguments& arguments, Bytes usual, BenchHeading& heading) {
  const auto size_from = [&](const Flag& flag, Bytes otherwise) {
    const auto field = arguments.find(flag);
    return field ? read_size(*field) : otherwise;
  };
  const Bytes first = heading.first = size_from(first_flag, usual);
  const Bytes last = heading.last = size_from(last_flag, usual);
  const Bytes step = size_from(step_flag, 1_MiB);
  const auto field = arguments.find(factor_flag);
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

std::vector<DataType> chosen_types(const Arguments& arguments, const Collective& collective) {
  using enum DataType;
  return chosen_values(
      arguments.find(type_flag), collective.type,
      {int8, uint8, int32, uint32, int64, uint64, fp16, fp32, fp64, bf16, fp8_e4m3, fp8_e5m2},
      read_data_type);
}

std::vector<Reduction> chosen_reductions(const Arguments& arguments, const Collective& collective) {
  using enum Reduction;
  auto reductions = chosen_values(arguments.find(reduction_flag), collective.reduction,
                                  {sum, prod, max, min, mean}, read_reduction);
  if (!reduces(collective.op)) reductions.resize(1);
  return reductions;
}

std::vector<Rank> chosen_roots(const Arguments& arguments, const Collective& collective) {
  std::vector<Rank> all(has_root(collective.op) ? collective.rank_count() : 1);
  std::iota(all.begin(), all.end(), 0);
  const auto field = arguments.find(root_flag);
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

std::vector<Flag> row_flags() {
  return {first_flag, last_flag,       step_flag,   factor_flag,       type_flag, reduction_flag,
          root_flag,  iterations_flag, warmup_flag, host_threads_flag, sizes_flag};
}

BenchHeading read_rows(const Arguments& arguments, Bench& bench) {
  const Collective& collective = bench.collective();
  BenchHeading heading;
  if (collective.iterations > 1) bench.iterations = collective.iterations;
  if (const auto field = arguments.find(iterations_flag)) {
    bench.iterations = read_integer(*field, 1, most_bench_iterations);
  }
  if (const auto field = arguments.find(warmup_flag)) {
    heading.warmup = read_integer(*field, 0, most_bench_iterations);
  }
  if (const auto field = arguments.find(host_threads_flag)) read_count(*field, 1024);
  const auto listed = arguments.find(sizes_flag);
  const auto sizes = listed ? listed_sizes(*listed, arguments, heading)
                            : stepped_sizes(arguments, collective.size(), heading);
  const auto types = chosen_types(arguments, collective);
  const auto reductions = chosen_reductions(arguments, collective);
  const auto roots = chosen_roots(arguments, collective);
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
