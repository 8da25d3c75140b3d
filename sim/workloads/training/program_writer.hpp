#pragma once

#include <map>

#include "sim/workloads/training/stage.hpp"

namespace collsim {

/// Adds to a graph the programs of pipeline stages, and the collectives that they share.
class ProgramWriter {
 public:
  ProgramWriter(const Training& training, Program& graph);
  /// `draw` picks the sequence lengths.
  std::vector<PassSpan> write(const Stage& stage, int draw);

 private:
  using Events = decltype(Op::after);

  void write_pass(const Stage& stage, const Pass& pass, int draw);
  [[nodiscard]] double pace_of(const Stage& stage, const Pass& pass, int draw) const;
  void write_bucket(const Bucket& bucket, const Pass& pass);
  void gather_weights(const Bucket& bucket, const Pass& pass);
  [[nodiscard]] bool reduces_after(const Pass& pass) const;
  void reduce_gradients(const Bucket& bucket, const Pass& pass);
  void await_gradients();
  void update_weights(const Stage& stage);
  void perform(std::span<const Action> actions, double share, std::uint32_t label);
  void compute(Seconds work, std::uint32_t label);
  /// Adds it to its group's stream. False if there is nothing to send, or nobody to send it to.
  bool start(const Transfer& transfer, Events after);
  /// The same beside the compute that follows, which it slows.
  bool start_beside(const Transfer& transfer, Events after);
  [[nodiscard]] std::size_t stream_of(ProcessGroup group) const;
  /// Makes the GPU's next operation wait for the latest collective in a group.
  void await(ProcessGroup group);
  /// What has ended once the GPU has come this far.
  Events progress();
  std::uint32_t communication_for(const Transfer& transfer);

  const Training& training_;
  Program& graph_;
  std::map<Transfer, std::uint32_t> communications_;
  RankProgram program_;
  Events awaited_;
  Events prefetch_after_;
  double pace_ = 1;   // of the pass being written
  Seconds slowed_{};  // what the next compute loses to collectives beside it
  std::vector<PassSpan> spans_;
};

}  // namespace collsim
