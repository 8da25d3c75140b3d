#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

// A workload of compute and collectives is told as CUDA runs it. Each GPU follows a program, whose
// streams run side by side, each taking its steps in order. A step may also wait for marked steps
// of the GPU's other streams. Many GPUs share one program, each with memberships in groups of its
// own.

using EventId = std::uint32_t;
inline constexpr EventId no_event = ~0U;

struct Op {
  static constexpr std::uint32_t computes = ~0U;

  Duration work{};  // on a healthy GPU, if it computes
  std::uint32_t communication = computes;
  std::uint32_t membership = 0;  // of the worker's, in which it joins the collective
  std::uint32_t label = 0;       // under which its time is reported
  EventId event = no_event;
  boost::container::small_vector<EventId, 2> after;
};

struct RankProgram {
  /// The first is the GPU's own time: what it waits for there counts as exposed.
  std::vector<std::vector<Op>> streams{1};
  std::vector<std::uint32_t> event_labels;

  /// Adds a step to a stream.
  void add(std::size_t stream, Op step) {
    streams.resize(std::max(streams.size(), stream + 1));
    streams[stream].push_back(std::move(step));
  }

  /// An event for the end of a stream's latest step.
  EventId event(std::size_t stream) {
    Op& step = streams[stream].back();
    if (step.event == no_event) {
      step.event = static_cast<EventId>(event_labels.size());
      event_labels.push_back(step.label);
    }
    return step.event;
  }
};

/// A place in a group. The members of a group join its collectives in one order, as on a
/// communicator, so a worker uses each membership from one stream only.
struct Membership {
  std::uint32_t group = 0;
  Rank member = 0;
};

struct Worker {
  std::uint32_t program = 0;
  std::vector<Membership> memberships;
};

/// A job's workers are numbered from 0, whichever GPUs they are placed on.
struct Program {
  std::vector<std::string> labels;
  /// Each without its `ranks`, which are a group's. None is a barrier, which takes no time.
  /// One GPU sends to another by a scatter of twice the size, in a group of the two.
  std::vector<std::optional<Collective>> communications;
  std::vector<std::vector<std::uint32_t>> groups;  // of workers
  std::vector<RankProgram> programs;
  std::vector<Worker> workers;

  /// The label's number, adding it if it is new.
  std::uint32_t label(std::string_view name);
  /// Adds a group, and gives each member its next membership, in it.
  void add_group(std::vector<std::uint32_t> members);
};

struct ReplayFacts;
struct TrainingFacts;

struct Job {
  std::string name;
  std::shared_ptr<const Program> graph;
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
