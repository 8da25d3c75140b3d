#include "configs/importers/megatron/job_import.hpp"

#include <fmt/format.h>

#include <ranges>
#include <regex>
#include <sstream>

#include "configs/importers/megatron/shell_script.hpp"
#include "configs/importers/rules/formula.hpp"
#include "configs/importers/rules/translation.hpp"
#include "configs/logs/iteration_log.hpp"
#include "configs/readers/presets.hpp"
#include "sim/studies/common/statistics.hpp"

namespace collsim {
namespace {

constexpr const char* logged_layers = "num_layers ...";

void set_argument(Translation& job, std::string name, std::string_view text,
                  const Location& where) {
  const Location place = Location::whole(to_text(where) + ": " + name);
  std::ranges::replace(name, '-', '_');
  const std::string value{text};
  if (value == "None" || value == "[]") return void(job.settings.erase(name));
  const bool is_list = value.find_first_not_of("0123456789[](),+* ") == std::string::npos &&
                       value.find_first_of("[,") != std::string::npos;
  const auto list = is_list ? evaluate('(' + value + ')', {}, place) : nullptr;
  job.settings[name] = list ? list : scalar_tree(value, place);
}

/// A line such as "  num_layers ........ 32", after any prefix.
void read_logged_argument(Translation& job, std::string_view line, const Location& where) {
  const std::string_view name = line.substr(0, line.find(" ..."));
  if (const auto dots_end = line.find(". ", name.size()); dots_end != std::string_view::npos)
    set_argument(job, std::string{name.substr(name.find_last_of(" \t:") + 1)},
                 trimmed(line.substr(dots_end + 1)), where);
}

/// The nodes and GPUs that a line asks Slurm or a launcher for. Of "gpu:a100:4" and "2:4" it is
/// the 4.
void read_counts(Translation& job, const std::string& line) {
  for (const auto& [flags, place, name] : descendant(job.rules, "counts")->entries) {
    const std::regex count{" (?:" + flags +
                           R"()[= ]?(?:[\w:-]{1,40}:)?(\d{1,9}|\$\S{1,80})(\s|$))"};
    if (std::smatch found; std::regex_search(line, found, count))
      set_argument(job, name->text, found.str(1), job.file);
  }
}

/// The last command that launches Megatron.
std::string launch_in(const std::string& script, Translation& job) {
  const YamlTree nodes = job.value_of("nodes");
  std::string launch;
  for (const std::string& command : shell_commands(script, job.file, nodes ? nodes->text : "")) {
    if (command.find("--micro-batch-size") == std::string::npos) continue;
    if (launch.empty() || !command.starts_with("echo ")) launch = command;
  }
  return launch;
}

/// A flag's value is the first word after it.
void read_flags(Translation& job, const std::string& command) {
  std::istringstream words{command};
  for (std::string word, flag; words >> word;) {
    if (word.starts_with("--")) {
      flag = word.substr(2, word.find('=') - 2);
      set_argument(job, flag, "true", job.file);
      if (word.erase(0, flag.size() + 3).empty()) continue;
    }
    const bool may_be_flags = flag.empty() || lower_case(word).ends_with("args");
    if (may_be_flags && word.starts_with('$') && word.find('/') == std::string::npos)
      flag = "arguments";
    if (!flag.empty()) set_argument(job, std::exchange(flag, ""), word, job.file);
  }
  read_counts(job, command);
}

/// Variables after flags that no formula has read. They may be values, or more flags.
std::vector<std::string> unresolved(const Translation& job) {
  std::vector<std::string> names;
  for (const auto& [name, value] : job.settings) {
    if (value->text.starts_with('$') && value->text.find('/') == std::string::npos)
      names.push_back(value->text);
  }
  return names;
}

/// Of the run since the last restart. The median leaves out spikes, and the first line holds the
/// warm-up.
std::optional<double> measured_step(const std::string& text, const Location& file,
                                    Translation& job) {
  const std::size_t restart = text.rfind(logged_layers);
  std::vector<StepTime> steps;
  read_logged_steps(text.substr(restart == std::string::npos ? 0 : restart), file, steps,
                    read_float({"batch", job.value_of("global_batch_size"), file}));
  std::vector<double> times;
  for (const StepTime& step : steps | std::views::drop(1)) times.push_back(step.time.count());
  return times.empty() ? std::nullopt : std::optional{median_of(times)};
}

}  // namespace

std::optional<ImportedCluster> import_job(const std::string& text, const Location& file,
                                          const ImportOptions& options) {
  const auto has = [&](const char* mark) { return text.find(mark) != std::string::npos; };
  const bool is_log = has(logged_layers);
  if (!is_log && !has("--micro-batch-size") && !has("time per iteration")) return std::nullopt;
  Translation job{lone_preset("importers/megatron"), file};
  const Words lines = split_at(text, '\n');
  for (Location where{file.origin, 0, 1}; const std::string_view line : lines) {
    ++where.line;
    if (line.starts_with("##") || line.starts_with("# ")) continue;
    if (line.starts_with("#SBATCH")) read_counts(job, std::string{line});
    if (is_log) read_logged_argument(job, line, where);
    for (const auto& [label, place, name] : descendant(job.rules, "labels")->entries) {
      if (const double number = number_after(label, line); number > 0)
        set_argument(job, name->text, fmt::format("{}", number), where);
    }
  }
  if (!is_log) read_flags(job, launch_in(text, job));
  if (options.node) job.settings["node"] = options.node;
  if (options.node) set_argument(job, "node_gpus", std::to_string(options.machine.node.gpus), file);
  Wiring notes;
  set_argument(job, "bandwidth", exact_text(assume_bandwidth(options, "each NIC", notes)), file);
  set_argument(job, "latency", exact_text(assume_latency(options, notes)), file);
  job.refuse("refused");
  const YamlTree scenario = job.filled(descendant(job.rules, "scenario"));
  for (const auto& note : job.notes("assumed")) notes.assume(note);
  for (const auto& note : job.notes("left_out")) notes.left_out.push_back({note});
  notes.leave_out("arguments that collsim does not model",
                  job.unread(is_log ? "step_keys" : "any_key"));
  notes.leave_out("variables that are taken to hold no flags", unresolved(job));
  auto imported = read_back("megatron", notes, to_yaml(scenario), file, options);
  imported.job = {descendant(scenario, "training"),
                  read_count({"gpus", job.value_of("world"), file}, 1 << 30),
                  measured_step(text, file, job)};
  return imported;
}

}  // namespace collsim
