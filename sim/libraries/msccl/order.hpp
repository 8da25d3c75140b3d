#pragma once

#include <boost/container/static_vector.hpp>

#include "sim/libraries/msccl/program.hpp"

namespace collsim {

/// Which of a program's steps must come before which.
class MscclOrder {
 public:
  /// Matches messages first in, first out, on each connection. The program must outlive this.
  explicit MscclOrder(const MscclProgram& program);

  /// Every step after those that it waits for. Incomplete where there is a `stall`.
  [[nodiscard]] const std::vector<MscclStepId>& sequence() const { return sequence_; }
  /// Why the program cannot end; empty if it can.
  [[nodiscard]] const std::string& stall() const { return stall_; }
  /// The step whose message a step receives.
  [[nodiscard]] std::optional<MscclStepId> sender(MscclStepId id) const { return senders_[id]; }
  [[nodiscard]] std::optional<MscclStepId> first_unreceived() const { return unreceived_; }

  /// Whether some chain of waits and messages leads from one step to a later one in the sequence.
  /// Throws InvalidConfig once all the searches together have grown too long.
  bool leads_to(MscclStepId earlier, MscclStepId later);

  /// "rank 2, block 5, step 0 (rrc)"
  [[nodiscard]] std::string describe(MscclStepId id) const;

 private:
  [[nodiscard]] boost::container::static_vector<MscclStepId, 3> awaited_by(MscclStepId id) const;
  void match_messages();
  void match_signals();
  void sort_steps();
  [[nodiscard]] std::string describe_cycle(const std::vector<MscclStepId>& cycle) const;

  const MscclProgram& program_;
  std::vector<std::optional<MscclStepId>> senders_;
  std::vector<std::optional<MscclStepId>> signallers_;  // by step: the first that tells of its end
  std::optional<MscclStepId> unreceived_;
  std::vector<MscclStepId> sequence_;
  std::vector<std::uint32_t> positions_;  // in the sequence
  std::string stall_;
  std::vector<std::uint32_t> seen_in_;  // by step: the last search that reached it
  std::uint32_t searches_ = 0;
  std::int64_t visits_ = 0;
};

}  // namespace collsim
