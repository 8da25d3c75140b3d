"""The rows of `./dev bench`: what each runs, and the targets that it is held to."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import scenarios
from measure import Measurement, Programs
from scenarios import ALL_TO_ALL, RING, Input, OneSwitch, RecordedJob, Scenario

# SimGrid merges events that are under a nanosecond apart, and rates within 1e-5 of each other.
AGREEMENT = 1e-5


@dataclass(frozen=True)
class Verdict:
    text: str
    met: bool


def at_least(figure: float, target: float, what: str) -> Verdict:
    return Verdict(f"{figure:.3g} {what} (at least {target:g})", figure >= target)


def at_most(figure: float, target: float, what: str) -> Verdict:
    return Verdict(f"{figure:.3g} {what} (at most {target:g})", figure <= target)


Target = Callable[[Programs, Measurement], Verdict]


@dataclass(frozen=True)
class Case:
    scenario: Input
    targets: tuple[Target, ...]
    words: str = "run"
    checks_by_default: bool = True
    threads: int = 1
    check: str = "off"


def baseline_s(programs: Programs) -> float:
    return programs.simgrid(RING).wall_s


def seconds_a_message(run: Measurement) -> float:
    return run.wall_s / int(run.answer["messages"])


def faster_than(reference: OneSwitch, times: float) -> Target:
    return lambda programs, run: at_least(
        programs.simgrid(reference).wall_s / run.wall_s, times, "times SimGrid's speed"
    )


def same_answer_as(reference: OneSwitch) -> Target:
    def compare(programs: Programs, run: Measurement) -> Verdict:
        ours, theirs = run.answer["time_s"], programs.simgrid(reference).answer["time_s"]
        text = f"simulates {ours * 1e3:.6f} ms (SimGrid {theirs * 1e3:.6f})"
        return Verdict(text, math.isclose(ours, theirs, rel_tol=AGREEMENT))

    return compare


def baselines(most: float) -> Target:
    return lambda programs, run: at_most(run.wall_s / baseline_s(programs), most, "baselines")


def gigabytes(most: float) -> Target:
    return lambda _, run: at_most(run.peak_bytes / 1e9, most, "GB")


def points_run(least: int) -> Target:
    return lambda _, run: at_least(
        sum(point["status"] == "done" for point in run.answer["points"]), least, "points run"
    )


def bare_loops(loop: str, size: int, most: float) -> Target:
    return lambda programs, run: at_most(
        seconds_a_message(run) / programs.bare_loop_s(loop, size), most, f"bare {loop} steps a message"
    )


def a_message_costs(most: float, smaller: Scenario) -> Target:
    return lambda programs, run: at_most(
        seconds_a_message(run) / seconds_a_message(programs.collsim(smaller)),
        most,
        "times the smaller case's cost a message",
    )


def grows_at_most(most: float, smaller: Input, words: str = "replay") -> Target:
    def compare(programs: Programs, run: Measurement) -> Verdict:
        small = programs.collsim(smaller, words)
        time, memory = run.wall_s / small.wall_s, run.peak_bytes / small.peak_bytes
        text = f"{time:.1f} times the smaller case's time, {memory:.1f} its memory (at most {most:g})"
        return Verdict(text, max(time, memory) <= most)

    return compare


def lossless_case(max_min: Scenario) -> Case:
    def compare(programs: Programs, run: Measurement) -> Verdict:
        return at_most(run.wall_s / programs.collsim(max_min).wall_s, 3, "times as long as under max-min")

    return Case(scenarios.lossless(max_min), (compare,), checks_by_default=False)


def two_threads_gain(least: float, scenario: Scenario) -> Target:
    return lambda programs, run: at_least(
        run.wall_s / programs.collsim(scenario, threads=2).wall_s, least, "times on two threads"
    )


def check_cost(programs: Programs, case: Case, unchecked: Measurement) -> Verdict:
    """The default check may add half, or a twentieth of the baseline where that is more."""
    added_s = programs.collsim(case.scenario, case.words, check="auto").wall_s - unchecked.wall_s
    allowed_s = max(unchecked.wall_s / 2, baseline_s(programs) / 20)
    return at_most(max(added_s, 0), round(allowed_s, 2), "s more with the data check")


LATE_RING = scenarios.jittery_ring(1024, faults=[{"rank": 3, "delay": "2 ms"}])
TRIALS = scenarios.jittery_ring(1024, trials=1000)
RECORDED = RecordedJob(44)
ECMP_RING = scenarios.dgx_h100(128, "ring", routing="ecmp", oversubscription="2:1", jitter="50 ns")

CASES = {
    "ring-events": Case(RING.scenario(), (faster_than(RING, 10), same_answer_as(RING)), "run --exact"),
    "ring-late": Case(LATE_RING, (faster_than(RING, 200),)),
    "all-to-all": Case(
        ALL_TO_ALL.scenario(), (faster_than(ALL_TO_ALL, 100), same_answer_as(ALL_TO_ALL))
    ),
    "pairwise-1k": Case(scenarios.pairwise(1024), (bare_loops("queue", 1024, 20),)),
    "pairwise-4k": Case(scenarios.pairwise(4096), (a_message_costs(1.7, scenarios.pairwise(1024)),)),
    "ring-16k": Case(
        scenarios.jittery_ring(16384),
        (bare_loops("recurrence", 16384, 2), gigabytes(0.3)),
        "run --fidelity messages",
    ),
    "nccl-bench": Case(scenarios.dgx_h100(32, "auto"), (baselines(0.25),), "bench -b 8 -e 8G -f 2"),
    "slow-nic-ring": Case(scenarios.with_slow_nic("ring"), (baselines(2), gigabytes(1))),
    "slow-nic-sharp": Case(scenarios.with_slow_nic("sharp"), (baselines(2), gigabytes(1))),
    "slow-nic-tree": Case(scenarios.with_slow_nic("tree"), (baselines(4), gigabytes(1))),
    "nccl-ecmp": Case(ECMP_RING, (baselines(3),)),
    "nccl-131k": Case(scenarios.dgx_h100(16384, "tree", "64 MiB"), (baselines(2), gigabytes(4))),
    "llama-405b": Case(scenarios.llama_405b(), (baselines(0.25), gigabytes(4))),
    "llama-131k": Case(scenarios.llama_405b(16384), (baselines(2), gigabytes(4))),
    "all-to-all-2k": Case(scenarios.wide_all_to_all(), (baselines(2),), "bench -b 8 -e 1G -f 2"),
    "all-to-all-6k": Case(
        scenarios.all_to_all(scenarios.dgx_cluster(768), "1.5 GiB"), (baselines(2), gigabytes(1))
    ),
    "staggered": Case(scenarios.staggered_all_to_all(), (baselines(1),)),
    "experts": Case(scenarios.scattered_experts(), (baselines(1),)),
    "nccl-late": Case(scenarios.late_nccl_ring(2000), (baselines(1),)),
    "auto-405b": Case(scenarios.tuned_llama_405b(), (baselines(3),)),
    "auto-405b-ecmp": Case(scenarios.tuned_llama_405b(1920, "ecmp"), (baselines(5),)),
    "auto-deepseek": Case(scenarios.tuned_deepseek_v3(), (baselines(5),)),
    "lossless-training": lossless_case(scenarios.training_with_a_slow_nic()),
    "lossless-experts": lossless_case(scenarios.scattered_experts()),
    "full-check": Case(scenarios.checked_ring(), (baselines(0.3),), checks_by_default=False, check="full"),
    "fleet-queue": Case(scenarios.busy_queue(), (baselines(0.1),), checks_by_default=False),
    "fleet-year": Case(scenarios.shared_cluster(365), (baselines(10), gigabytes(2)), checks_by_default=False),
    "fleet-tenfold": Case(
        scenarios.shared_cluster(1200),
        (grows_at_most(12, scenarios.shared_cluster(120), "run"),),
        checks_by_default=False,
    ),
    "replay": Case(RECORDED, (baselines(0.25),), "replay", checks_by_default=False),
    "replay-tenfold": Case(
        RecordedJob(440), (grows_at_most(12, RECORDED),), "replay", checks_by_default=False
    ),
    "plan-405b": Case(
        scenarios.planning_study(), (baselines(30),), "plan", checks_by_default=False, threads=2
    ),
    "sweep-960": Case(
        scenarios.all_reduce_sweep(),
        (baselines(5), points_run(960)),
        "sweep",
        checks_by_default=False,
    ),
    "trials": Case(TRIALS, (two_threads_gain(1.8, TRIALS),)),
}
