#include "api/common_options.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr Flag threads_flag{"--threads", "N",
                            "Threads to use; by default one for each usable core"};
constexpr Flag fidelity_flag{"--fidelity", "MODEL",
                             "Time by auto (as the size suggests), calls or messages"};
constexpr Flag exact_flag{"--exact", "", "Simulate every message, without fast paths"};
constexpr Flag max_messages_flag{"--max-messages", "N", "Lift the limit on a trial's work"};
constexpr Flag max_gpus_flag{"--max-gpus", "N", "Lift the limit on GPUs"};
constexpr Flag max_links_flag{"--max-links", "N", "Lift the limit on cables"};
constexpr Flag max_trials_flag{"--max-trials", "N", "Lift the limit on trials"};

/// The machine's, or this process's limit if that is lower.
Bytes usable_memory() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlim_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return {static_cast<std::int64_t>(std::min(physical, limit.rlim_cur))};
}

}  // namespace

int usable_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(1, CPU_COUNT(&cores));
}

Bindings with_cluster_limits(Bindings own, Effort& effort) {
  own.insert(own.end(), {{max_gpus_flag, &effort.max_gpus}, {max_links_flag, &effort.max_links}});
  return own;
}

Bindings with_effort(Bindings own, Effort& effort) {
  own.insert(own.end(), {{threads_flag, &effort.threads},
                         {fidelity_flag, &effort.fidelity},
                         {exact_flag, &effort.exact},
                         {max_messages_flag, &effort.max_messages},
                         {max_trials_flag, &effort.max_trials}});
  return with_cluster_limits(std::move(own), effort);
}

InputLimits read_limits(const Effort& effort) {
  constexpr std::int64_t highest = std::int64_t{1} << 30;  // vertices and links have 32-bit ids
  InputLimits limits;
  const auto lift = [&](const Flag& flag, const option::Count& given, std::int64_t& limit) {
    if (const auto field = field_of(flag, given)) limit = read_integer(*field, 1, highest);
  };
  lift(max_gpus_flag, effort.max_gpus, limits.cluster.gpus);
  lift(max_links_flag, effort.max_links, limits.cluster.cables);
  lift(max_trials_flag, effort.max_trials, limits.trials);
  return limits;
}

RunOptions read_engine_options(const Effort& effort, const Reply& reply) {
  constexpr int most_threads = 4096;
  RunOptions options{.exact = effort.exact,
                     .threads = usable_cores(),
                     .memory = usable_memory(),
                     .meter = reply.meter()};
  if (const auto field = field_of(fidelity_flag, effort.fidelity)) {
    options.fidelity = read_choice<Fidelity>(*field, fidelity_names);
    if (effort.exact && options.fidelity == Fidelity::calls)
      field->refuse("--exact times every message, so it cannot time whole calls", "leave one out");
  }
  if (effort.exact) options.fidelity = Fidelity::messages;
  if (const auto field = field_of(threads_flag, effort.threads))
    options.threads = read_count(*field, most_threads);
  if (const auto field = field_of(max_messages_flag, effort.max_messages))
    options.max_messages = read_integer(*field, 1, std::numeric_limits<std::int64_t>::max());
  return options;
}

CheckMode read_check_mode(const Field& field) {
  return read_choice<CheckMode>(field, Words{"auto", "full", "sample", "off"});
}

}  // namespace collsim
