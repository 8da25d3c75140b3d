#include "cli/common_flags.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "cli/machine.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {

Document load_document(const Arguments& arguments) {
  auto document = Document::load(arguments.operands.front());
  for (const auto& change : arguments.all(set_flag)) {
    document = document.with(Override::parse(change));
  }
  return document;
}

InputLimits read_limits(const Arguments& arguments) {
  constexpr std::int64_t highest = std::int64_t{1} << 30;  // vertices and links have 32-bit ids
  InputLimits limits;
  const auto lift = [&](const Flag& flag, std::int64_t& limit) {
    if (const auto field = arguments.find(flag)) limit = read_integer(*field, 1, highest);
  };
  lift(max_gpus_flag, limits.cluster.gpus);
  lift(max_links_flag, limits.cluster.cables);
  lift(max_trials_flag, limits.trials);
  return limits;
}

RunOptions read_engine_options(const Arguments& arguments, const Console& console) {
  constexpr int most_threads = 4096;
  RunOptions options{.exact = arguments.has(exact_flag),
                     .threads = usable_cores(),
                     .memory = usable_memory(),
                     .meter = console.meter};
  if (const auto field = arguments.find(threads_flag)) {
    options.threads = read_count(*field, most_threads);
  }
  if (const auto field = arguments.find(max_messages_flag)) {
    options.max_messages = read_integer(*field, 1, std::numeric_limits<std::int64_t>::max());
  }
  return options;
}

CheckMode read_check_mode(const Field& field) {
  return read_choice<CheckMode>(field, Words{"auto", "full", "sample", "off"});
}

void report_warnings(const ParseContext& context, const Console& console) {
  for (const auto& warning : context.warnings) console.report(warning, "warning");
}

}  // namespace collsim
