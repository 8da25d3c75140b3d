#include "sim/data/check.hpp"
#include "sim/data/executor.hpp"
#include "sim/data/tracer.hpp"
#include "sim/engine/engine.hpp"
#include "sim/libraries/ideal/ideal.hpp"
#include "sim/schedule/channel.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Three ranks and eight elements, for schedules written by hand.
class HandMade : public testing::Test {
 protected:
  static constexpr Range front{0, 4};
  static constexpr Range back{4, 8};

  static Member own(Rank rank) { return {rank, ScheduleBuilder::input(rank)}; }

  Value send(const Member& from, Rank to, Range elements) {
    return channel.send(from, to, channel.sequence_over(elements));
  }

  /// A reduce to rank 0 that is right for the front, and adds up `operands` for the back.
  Schedule reducing_the_back_from(const std::vector<Value>& operands) {
    const std::vector right{own(0).holds, send(own(1), 0, front), send(own(2), 0, front)};
    builder.deliver(0, channel.reduce(right));
    builder.deliver(0, channel.reduce(operands));
    return std::move(builder).finish();
  }

  [[nodiscard]] std::string failure_of(const Schedule& schedule) const {
    const CheckResult check = check_data(schedule, collective, {}, 1);
    EXPECT_EQ(check.status == CheckResult::Status::pass, check.failure.empty());
    return check.failure;
  }

  Scenario scenario = scenario_of(on_one_switch(3) + collective_line("op: reduce, size: 32"));
  Collective collective = lone_collective(scenario.workload).value();
  ScheduleBuilder builder{collective.ranks, 4_B};
  Channel channel{builder, {}};
};

TEST_F(HandMade, ARightSchedulePasses) {
  EXPECT_EQ(failure_of(reducing_the_back_from(
                {own(0).holds, send(own(1), 0, back), send(own(2), 0, back)})),
            "");
}

TEST_F(HandMade, ADroppedChunkIsCaught) {
  EXPECT_EQ(failure_of(reducing_the_back_from({own(0).holds, send(own(1), 0, back)})),
            "rank 0, chunk [4, 8): the input of rank 2 is missing");
}

TEST_F(HandMade, AShortChunkIsCaught) {
  EXPECT_EQ(failure_of(reducing_the_back_from(
                {own(0).holds, send(own(1), 0, back), send(own(2), 0, {4, 7})})),
            "rank 0, chunk [7, 8): it never arrives");
}

TEST_F(HandMade, ADoubledChunkIsCaught) {
  const Member relay{1, channel.reduce(own(1).holds, send(own(2), 1, back))};
  EXPECT_EQ(failure_of(reducing_the_back_from(
                {own(0).holds, send(relay, 0, back), send(own(2), 0, back)})),
            "rank 0, chunk [4, 8): the input of rank 2 is counted 2 times");
}

TEST_F(HandMade, AMisroutedChunkIsCaught) {
  EXPECT_EQ(failure_of(reducing_the_back_from(
                {own(0).holds, send(own(1), 0, back), send(own(2), 1, back)})),
            "rank 0, chunk [4, 8): its message went to participant 1 instead");
}

TEST_F(HandMade, AnInputThatWasNeverSentIsCaught) {
  EXPECT_EQ(failure_of(reducing_the_back_from({own(0).holds, send(own(1), 0, back), own(2).holds})),
            "rank 0, chunk [4, 8): it uses the input of rank 2");
}

TEST_F(HandMade, AChunkForwardedBeforeItArrivesIsCaught) {
  const Member relay{1, channel.reduce(own(1).holds, send(own(2), 1, back))};
  const Value relayed = send(relay, 0, back);
  Schedule schedule = reducing_the_back_from({own(0).holds, relayed});
  EXPECT_EQ(failure_of(schedule), "");

  for (Wait& wait : schedule.waits[relayed.index]) wait.until = Until::left;
  EXPECT_EQ(failure_of(schedule), "rank 1, chunk [4, 8): it is sent before it has arrived");
}

/// Moves memory, and reduces nothing.
class IdleBackend : public Backend {
 public:
  [[nodiscard]] std::string_view name() const override { return "idle"; }
  void reserve(std::size_t bytes) override {
    cpu_->reserve(bytes);
    cpu_->write(0, std::vector<std::byte>(bytes));
  }
  void write(std::size_t at, std::span<const std::byte> bytes) override { cpu_->write(at, bytes); }
  void read(std::size_t at, std::span<std::byte> bytes) override { cpu_->read(at, bytes); }
  void run(const Batch& /*batch*/) override {}
  [[nodiscard]] std::size_t batch_bytes() const override { return cpu_->batch_bytes(); }
  void draw(DataType type, InputLaw law, std::span<const DrawJob> jobs) override {
    cpu_->draw(type, law, jobs);
  }
  void tally(const Batch& batch) override { cpu_->tally(batch); }

 private:
  std::unique_ptr<Backend> cpu_ = make_backend(BackendChoice::cpu);
};

TEST_F(HandMade, ABackendThatSumsFloatsWronglyIsCaught) {
  const Schedule schedule = ideal_schedule(scenario, Algorithm::tree);
  const auto idle = [](BackendChoice) -> std::unique_ptr<Backend> {
    return std::make_unique<IdleBackend>();
  };
  EXPECT_THAT(check_data(schedule, collective, {.open_backend = idle}, 1).failure,
              HasSubstr("the idle backend gave"));
}

TEST_F(HandMade, ADeadlockSaysWhoWaitsForWhom) {
  const Value first = send(own(1), 0, back);
  const Value second = send(own(2), 0, back);
  builder.add_wait(first.index, {.on = second.index});
  builder.add_wait(second.index, {.on = first.index});
  const Schedule schedule = reducing_the_back_from({own(0).holds, first, second});
  const ReducedTopology topology{*scenario.cluster};
  Network network{topology, {}, {}};
  const Stragglers none;
  Engine engine{network, none, {1, 0}, {.on_finish = [](TaskId /*task*/, Participant /*rank*/) {}}};
  const TaskId task = engine.add(
      schedule, [&](Path& path, ConnectionId id) { network.route(path, schedule, id, {1, 0}); }, 0);
  for (Rank rank = 0; rank < schedule.ranks; ++rank) engine.join(task, rank, {});
  engine.run();
  EXPECT_THAT(stall_of([&] { engine.report_deadlock(); }),
              AllOf(HasSubstr("deadlock"), HasSubstr("message 0 from g1 to g0, which waits"),
                    HasSubstr("message 0 from g2 to g0, which waits")));
}

TEST(SpoiltSchedule, AnyOneMisroutedConnectionFailsAnyAlgorithmsCheck) {
  for (const std::string_view op : operation_names) {
    const auto scenario =
        scenario_of(on_one_switch(5) + collective_line(fmt::format("op: {}, size: 100", op)));
    const auto collective = lone_collective(scenario.workload).value();
    for (const Algorithm algorithm : ideal_algorithms(collective.op)) {
      const Schedule right = ideal_schedule(scenario, algorithm);
      for (ConnectionId id = 0; id < right.connection_count(); ++id) {
        Schedule spoilt = right;
        spoilt.connections[id].to = (right.connections[id].to + 1) % 5;
        EXPECT_THAT(check_data(spoilt, collective, {}, 1).failure, HasSubstr(", chunk ["))
            << op << ", " << name_of(algorithm) << ", stream " << id;
      }
    }
  }
}

TEST(SpoiltSchedule, ASampleCatchesARingThatStopsShort) {
  const auto scenario =
      scenario_of(on_one_switch(7) + collective_line("op: all_gather, size: 40 GiB"));
  const auto collective = lone_collective(scenario.workload).value();
  Schedule schedule = ideal_schedule(scenario, Algorithm::ring);
  --schedule.connections[3].sequence.steps;
  EXPECT_THAT(check_data(schedule, collective, {.mode = CheckMode::sample}, 1).failure,
              AllOf(HasSubstr("rank 4, chunk ["), HasSubstr("never arrives")));
}

}  // namespace
}  // namespace collsim
