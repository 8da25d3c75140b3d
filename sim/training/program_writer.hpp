#pragma once

#include <map>

#include "sim/training/stage.hpp"

namespace collsim {

/// Adds to a graph the programs of pipeline stages, and the exchanges that they share.
class ProgramWriter {
 public:
  ProgramWriter(const Training& training, StepGraph& graph);
  void write(const Stage& stage);

 private:
  using Marks = decltype(Step::after);

  void write_pass(const Stage& stage, const Pass& pass);
  void write_bucket(const Bucket& bucket, const Pass& pass);
  void gather_weights(const Bucket& bucket, const Pass& pass);
  void reduce_gradients(const Bucket& bucket, const Pass& pass);
  void update_weights(const Stage& stage);
  void perform(const Action& action, std::uint32_t label);
  void compute(Seconds work, std::uint32_t label);
  /// Adds it to its circle's lane. False if there is nothing to send, or nobody to send it to.
  bool start(const Transfer& transfer, Marks after);
  /// Makes the GPU's next step wait for the latest exchange in a circle.
  void await(Circle circle);
  /// What has ended once the GPU has come this far.
  Marks progress();
  std::uint32_t exchange_for(const Transfer& transfer);

  const Training& training_;
  StepGraph& graph_;
  std::map<Transfer, std::uint32_t> exchanges_;
  Program program_;
  Marks awaited_;
  Marks prefetch_after_;
};

}  // namespace collsim
