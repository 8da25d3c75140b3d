// A function for each command of collsim. A request's members are the command's flags, and
// docs/commands.md says what each does. Names and quantities are text, as in a scenario: "1 GiB".
// The functions print nothing. They write only the files that a request names, and they throw
// InvalidScenario, CannotFinish or Stopped.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "collsim/collsim.hpp"

#pragma GCC visibility push(default)

namespace collsim {

struct Answer;

/// The monitor asked for it.
struct Stopped : std::runtime_error {
  using std::runtime_error::runtime_error;

  std::shared_ptr<const Answer> so_far;  // the points that a sweep or a plan had finished, if any
};

struct Finding {
  enum class Severity : std::uint8_t { error, warning, result, note };

  Severity severity = Severity::result;
  std::string where;  // "pod.yaml:14:5", or "collsim" for the command as a whole
  std::string text;
  std::string hint;

  /// As the terminal shows it, on one line or two.
  [[nodiscard]] std::string message() const;
};

/// How another thread follows long work, and stops it.
struct Monitor {
  std::atomic<double> done = 0;  // about 1 at the end
  std::atomic<bool> stop = false;
  /// Gets each warning and note as it arises, on the thread that made the call.
  std::function<void(const Finding&)> on_warning;
  std::atomic<std::shared_ptr<const std::string>> activity;  // the point that a sweep began last
};

/// What every command gives.
struct Answer {
  enum class Status : std::uint8_t { done, failed, bad_input };  // as the exit status

  Status status = Status::done;   // `failed` where the findings have an error
  std::vector<Finding> findings;  // worst first
  std::string text;
  std::string json;
  // What the command line puts on standard error beside each.
  std::string beside_text;
  std::string beside_json;
};

namespace option {
using Count = std::optional<std::int64_t>;
using Text = std::optional<std::string>;
using Path = std::optional<std::filesystem::path>;
}  // namespace option

struct Effort {
  option::Count threads;  // by default one for each usable core
  option::Text fidelity;
  bool exact = false;
  option::Count max_gpus;
  option::Count max_links;
  option::Count max_messages;
  option::Count max_trials;
};

struct RunRequest {
  bool explain = false;
  option::Count trial;
  option::Text check;
  option::Text backend;
  bool show_data = false;
  bool show_steps = false;
  option::Path timings;
  option::Path report;
  option::Path trace;
  option::Text trace_ranks;
  option::Path links;
  Effort effort;
  option::Path ops;
  option::Path outputs;
};

struct RunAnswer : Answer {
  std::chrono::duration<double> time{};
  std::vector<std::chrono::duration<double>> finish;
  std::string algorithm;      // of a lone collective
  std::string check_failure;  // empty unless the data check failed
  /// Each number of the JSON, under a key such as "busiest_link.utilization".
  std::map<std::string, double> figures;
};

RunAnswer run(const Experiment& scenario, const RunRequest& request = {},
              Monitor* monitor = nullptr);

struct BenchRequest {
  option::Text collective;
  option::Text minbytes;
  option::Text maxbytes;
  option::Text stepbytes;
  option::Count stepfactor;
  option::Text datatype;
  option::Text op;
  option::Text root;
  option::Count iters;
  option::Count warmup_iters;
  option::Count nthreads;
  option::Text sizes;
  option::Count ngpus;
  option::Text check;
  option::Path against;
  bool fail_if_slow = false;
  option::Count table;
  option::Path report;
  Effort effort;
  option::Count agg_iters;
  option::Count blocking;
  option::Count cudagraph;
  std::vector<std::filesystem::path> more_logs;  // beside `against`
};

struct BenchAnswer : Answer {
  struct Row {
    std::int64_t size_bytes = 0;
    std::chrono::duration<double> time{};
    double busbw_bytes_per_s = 0;
    std::optional<std::chrono::duration<double>> measured;
  };

  std::vector<Row> rows;                   // of all tables
  bool is_slow = false;                    // the log's cluster
  std::vector<std::string> suspect_hosts;  // of several logs
};

BenchAnswer bench(const Experiment& scenario, const BenchRequest& request = {},
                  Monitor* monitor = nullptr);

struct CalibrateRequest {
  std::vector<std::filesystem::path> logs;
  option::Path output;
  option::Text collective;
  option::Count table;
  option::Path report;
  Effort effort;
  option::Text step_time;  // in place of logs
};

struct CalibrateAnswer : Answer {
  std::map<std::string, double> factors;  // by knob
  std::string scenario;                   // with the fit, as YAML
};

CalibrateAnswer calibrate(const Experiment& scenario, const CalibrateRequest& request,
                          Monitor* monitor = nullptr);

struct DiagnoseRequest {
  std::vector<std::filesystem::path> timings;
  option::Path output;
  option::Text tolerance;
  Effort effort;
};

struct DiagnoseAnswer : Answer {
  std::vector<std::string> suspects;  // in words, likeliest first
  bool others_may_fit = false;
  std::string scenario;  // with the faults found, as YAML
};

DiagnoseAnswer diagnose(const Experiment& scenario, const DiagnoseRequest& request,
                        Monitor* monitor = nullptr);

struct ReplayRequest {
  std::vector<std::filesystem::path> traces;
  option::Path output;
  option::Path report;
  Effort effort;
  option::Text restart;
};

struct ReplayAnswer : Answer {
  struct Suspect {
    std::string cause;
    std::chrono::duration<double> cost{};  // a step
    option::Count rank;
    option::Count stage;
    std::vector<std::int64_t> ranks;
  };

  std::chrono::duration<double> observed_step{};
  std::chrono::duration<double> ideal_step{};
  double slowdown = 1;
  std::vector<Suspect> suspects;  // costliest first
};

ReplayAnswer replay(const ReplayRequest& request, Monitor* monitor = nullptr);

struct SweepRequest {
  option::Path output;
  option::Path csv;
  option::Path report;
  option::Text show;
  option::Text sort;
  option::Text check;
  option::Count max_points;
  Effort effort;
  option::Path chart;
  option::Text x;
  option::Text y;
};

struct SweepAnswer : Answer {
  struct Point {
    std::map<std::string, std::string> settings;
    std::map<std::string, double> figures;  // the numbers among the CSV's columns
    std::string objection;                  // why it did not run, or the limits that it broke
  };

  std::vector<Point> points;
  std::optional<std::size_t> best;  // of a plan
};

SweepAnswer sweep(const Experiment& scenario, const SweepRequest& request = {},
                  Monitor* monitor = nullptr);
SweepAnswer plan(const Experiment& scenario, const SweepRequest& request = {},
                 Monitor* monitor = nullptr);

struct TopologyRequest {
  option::Path dot;
  option::Path report;
  Effort effort;
};

struct TopologyAnswer : Answer {
  std::map<std::string, double> figures;  // each number of the JSON, as "bill.cost_usd"
};

TopologyAnswer topology(const Experiment& scenario, const TopologyRequest& request = {},
                        Monitor* monitor = nullptr);

struct ImportRequest {
  option::Path output;
  option::Text node;
  option::Text bandwidth;
  option::Text latency;
  option::Text oversubscription;
  option::Text hosts;
  Effort effort;
};

struct ImportAnswer : Answer {
  std::string cluster;  // as YAML
  std::int64_t gpus = 0;
};

ImportAnswer import_cluster(const std::filesystem::path& file, const ImportRequest& request = {});

struct OutputRequest {
  option::Path output;
};

Answer visualize(const OutputRequest& request = {}, Monitor* monitor = nullptr);

/// Its `text` is the example, or without a name the list of them.
Answer example(const option::Text& name = {}, const OutputRequest& request = {},
               Monitor* monitor = nullptr);

}  // namespace collsim

#pragma GCC visibility pop
