#include "configs/recorded/evidence.hpp"

#include <fmt/format.h>

#include "configs/logs/iteration_log.hpp"
#include "configs/recorded/flight_dump.hpp"
#include "configs/recorded/ops_table.hpp"
#include "configs/recorded/pickle.hpp"
#include "configs/recorded/profiled_job.hpp"

namespace collsim {
namespace {

constexpr FileLimit recorded_limit{std::size_t{2} << 30, "record fewer steps"};

class EvidenceReader {
 public:
  explicit EvidenceReader(ParseContext& context) : context_{context} {}

  /// False where it is of no known kind.
  bool add(const std::filesystem::path& path) {
    const Location file = Location::whole(path.string());
    std::string bytes = context_.files.bytes(path, {}, recorded_limit);
    if (is_pickle(bytes)) return add_dump(pickle_as_json(bytes, file), file);
    const std::string text = as_text(std::move(bytes), file);
    const auto has = [&](const char* key) { return text.find(key) != std::string::npos; };
    if (trimmed(text).starts_with('{')) {
      if (!has("\"traceEvents\"") && has("\"pg_config\"")) return add_dump(text, file);
      traces_.add(text, file, context_);
      has_traces_ = true;
    } else if (tables_.add(text, file)) {
      has_tables_ = true;
    } else {
      return add_log(text, file);
    }
    if (has_traces_ && has_tables_)
      throw BadInput{file, "tables and profiler traces cannot be mixed", "give files of one kind"};
    return true;
  }

  Evidence finish() && {
    if (has_traces_) evidence_.job = std::move(traces_).finish();
    if (has_tables_) evidence_.job = std::move(tables_).finish();
    if (!logged_.empty()) evidence_.log = history_of(logged_, warm_ups_among(logged_));
    if (!evidence_.job && !evidence_.log && evidence_.dumps.empty())
      throw BadInput{
          {}, "no trace is given", "give tables of operations, profiler traces, logs or dumps"};
    return std::move(evidence_);
  }

 private:
  /// Each rank may have its own copy of a log.
  bool add_log(const std::string& text, const Location& file) {
    std::vector<StepTime> steps;
    if (!read_logged_steps(text, file, steps)) return false;
    if (logs_.emplace(steps.front().first, steps.back().last).second)
      logged_.insert(logged_.end(), steps.begin(), steps.end());
    return true;
  }

  bool add_dump(const std::string& json, const Location& file) {
    const std::int64_t rank = rank_of_dump(file);
    if (!evidence_.dumps.try_emplace(rank, read_flight_dump(json, rank, file)).second)
      throw BadInput{file, fmt::format("an earlier dump is of rank {} too", rank),
                     "give those of one hang"};
    return true;
  }

  ParseContext& context_;
  Evidence evidence_;
  OpsTables tables_;
  ProfiledJob traces_;
  std::vector<StepTime> logged_;
  std::set<std::pair<std::int64_t, std::int64_t>> logs_;  // by their first and last steps
  bool has_tables_ = false;
  bool has_traces_ = false;
};

}  // namespace

Evidence read_evidence(std::span<const std::filesystem::path> paths, ParseContext& context) {
  const std::string problem =
      "this is no table of operations, profiler trace, log of iterations or flight recorder's dump";
  const std::string hint =
      "a table has the columns step, rank, dp_rank, stage, optype, start_ts and duration";
  EvidenceReader reader{context};
  for (const std::filesystem::path& path : paths) {
    for (const std::filesystem::path& file : files_at(path)) {
      if (reader.add(file)) continue;
      if (file == path) throw BadInput{Location::whole(file.string()), problem, hint};
      context.warn(Location::whole(file.string()), problem, "it is left out");
    }
  }
  return std::move(reader).finish();
}

}  // namespace collsim
