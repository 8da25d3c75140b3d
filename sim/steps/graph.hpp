#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/collectives/collective.hpp"

namespace collsim {

// A workload of compute and collectives is told as CUDA runs it. Each GPU follows a program, whose
// lanes run side by side, each taking its steps in order. A step may also wait for marked steps of
// the GPU's other lanes. Many GPUs share one program, each with seats in groups of its own.

using MarkId = std::uint32_t;
inline constexpr MarkId no_mark = ~0U;

struct Step {
  static constexpr std::uint32_t computes = ~0U;

  Duration work{};  // on a healthy GPU, if it computes
  std::uint32_t exchange = computes;
  std::uint32_t seat = 0;   // of the worker's, in which it joins the exchange
  std::uint32_t label = 0;  // under which its time is reported
  MarkId mark = no_mark;
  boost::container::small_vector<MarkId, 2> after;
};

struct Program {
  /// The first is the GPU's own time: what it waits for there counts as exposed.
  std::vector<std::vector<Step>> lanes{1};
  std::vector<std::uint32_t> mark_labels;

  /// Adds a step to a lane.
  void add(std::size_t lane, Step step) {
    lanes.resize(std::max(lanes.size(), lane + 1));
    lanes[lane].push_back(std::move(step));
  }

  /// A mark for the end of a lane's latest step.
  MarkId mark(std::size_t lane) {
    Step& step = lanes[lane].back();
    if (step.mark == no_mark) {
      step.mark = static_cast<MarkId>(mark_labels.size());
      mark_labels.push_back(step.label);
    }
    return step.mark;
  }
};

/// A place in a group. The members of a group join its exchanges in one order, as on a
/// communicator, so a worker uses each seat from one lane only.
struct Seat {
  std::uint32_t group = 0;
  Rank member = 0;
};

struct Worker {
  std::uint32_t program = 0;
  std::vector<Seat> seats;
};

/// A job's workers are numbered from 0, whichever GPUs they are placed on.
struct StepGraph {
  std::vector<std::string> labels;
  /// Each without its `ranks`, which are a group's. None is a barrier, which takes no time.
  /// One GPU sends to another by a scatter of twice the size, in a group of the two.
  std::vector<std::optional<Collective>> exchanges;
  std::vector<std::vector<std::uint32_t>> groups;  // of workers
  std::vector<Program> programs;
  std::vector<Worker> workers;

  /// The label's number, adding it if it is new.
  std::uint32_t label(std::string_view name);
  /// Adds a group, and gives each member its next seat, in it.
  void seat_together(std::vector<std::uint32_t> members);
};

struct ReplayFacts;
struct TrainingFacts;

struct Job {
  std::string name;
  std::shared_ptr<const StepGraph> graph;
  std::vector<VertexId> gpus;                     // by worker
  std::shared_ptr<const TrainingFacts> training;  // if it is a training step
  std::shared_ptr<const ReplayFacts> replay;      // if it replays a trace
};

/// Jobs on different GPUs of one fabric.
struct Jobs {
  std::vector<Job> jobs;
  std::int64_t iterations = 1;
};

}  // namespace collsim
