#include "cli/common_flags.hpp"

#include <cstdint>

#include "configs/values/numbers.hpp"

namespace collsim {

Document load_document(const Arguments& arguments) {
  auto document = Document::load(arguments.file);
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

std::optional<OutputFile> open_output(const Arguments& arguments, const Flag& flag,
                                      const Document& document) {
  const auto field = arguments.find(flag);
  if (!field) return std::nullopt;
  try {
    return OutputFile{field->tree()->text, document.files()};
  } catch (const WriteFailure& failure) {
    field->refuse(failure.what(), "choose another path");
  }
}

void report_warnings(const Reading& reading, const Console& console) {
  for (const auto& warning : reading.warnings) console.report(warning, "warning");
}

}  // namespace collsim
