#include "configs/recorded/recorded_job_reader.hpp"

#include "configs/document/input_files.hpp"
#include "configs/recorded/ops_table.hpp"
#include "configs/recorded/profiled_job.hpp"

namespace collsim {
namespace {

constexpr FileLimit recorded_limit{std::size_t{2} << 30, "record fewer steps"};

}  // namespace

RecordedJob read_recorded_job(std::span<const std::filesystem::path> files, ParseContext& context) {
  if (files.empty())
    throw BadInput{{}, "no trace is given", "give a table of operations, or profiler traces"};
  OpsTables tables;
  ProfiledJob traces;
  std::optional<bool> are_traces;
  for (const std::filesystem::path& path : files) {
    const std::string text = context.files.text(path, {}, recorded_limit);
    const Location file = Location::whole(path.string());
    const bool is_trace = trimmed(text).starts_with('{');
    if (are_traces.value_or(is_trace) != is_trace)
      throw BadInput{file, "tables and profiler traces cannot be mixed", "give files of one kind"};
    are_traces = is_trace;
    is_trace ? traces.add(text, file, context) : tables.add(text, file);
  }
  return *are_traces ? std::move(traces).finish() : std::move(tables).finish();
}

}  // namespace collsim
