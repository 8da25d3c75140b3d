#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

// Every workload is a program, modelled on CUDA's streams. A GPU's streams run side by side, each
// taking its operations in order, and an operation may also wait for events on the GPU's other
// streams. Many GPUs share one rank program, each as a member of groups of its own.

using EventId = std::uint32_t;
inline constexpr EventId no_event = ~0U;

struct Op {
  static constexpr std::uint32_t computes = ~0U;

  Duration work{};  // on a healthy GPU, if it computes
  std::uint32_t communication = computes;
  std::uint32_t membership = 0;  // of the worker's, in which it communicates
  std::uint32_t label = 0;       // under which its time is reported
  EventId event = no_event;      // recorded at its end
  boost::container::small_vector<EventId, 2> after;
};

/// Its operations are numbered stream after stream.
struct RankProgram {
  /// The first is the GPU's own time: what it waits for there counts as exposed.
  std::vector<std::vector<Op>> streams{1};
  EventId events = 0;

  void add(std::size_t stream, Op op);
  /// An event for the end of a stream's latest operation.
  EventId event(std::size_t stream);

  [[nodiscard]] std::uint32_t ops() const;
  [[nodiscard]] const Op& op(std::uint32_t number) const;
};

/// A place in a group. The members of a group make its calls in one order, as on a communicator,
/// so a worker uses each membership from one stream only.
struct Membership {
  std::uint32_t group = 0;
  Rank member = 0;
};

struct Worker {
  std::uint32_t program = 0;
  std::vector<Membership> memberships;
  Duration start{};
};

/// It takes no time.
struct Barrier {};

/// Raw traffic between two different GPUs, on a connection of its own.
struct Flow {
  VertexId from = 0;
  VertexId to = 0;
  Bytes size;
  Duration start{};
};

/// What the members of a group do together. A collective is without its `ranks`, which are the
/// group's. Flow i goes from member 2i to member 2i+1.
using Communication = std::variant<Barrier, Collective, std::vector<Flow>>;

/// A job's workers are numbered from 0, whichever GPUs they are placed on.
struct Program {
  std::vector<std::string> labels;
  std::vector<Communication> communications;
  std::vector<std::vector<std::uint32_t>> groups;  // of workers
  std::vector<RankProgram> programs;
  std::vector<Worker> workers;

  /// The label's number, adding it if it is new.
  std::uint32_t label(std::string_view name);
  /// Adds a group, and gives each member its next membership, in it.
  void add_group(std::vector<std::uint32_t> members);

  [[nodiscard]] bool computes() const;
  /// Whether each worker makes one call, the same, and does nothing else.
  [[nodiscard]] bool is_one_call() const;
};

}  // namespace collsim
