import json
import os
import re
import runpy
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import pandas as pd

import collsim

EXAMPLE = Path(__file__).resolve().parents[2] / "python/example.py"
RING = {
    "cluster": {"nodes": 4, "network": {"type": "single_switch", "bandwidth": "1 GB/s"}},
    "collective": {"op": "all_reduce", "algorithm": "ring", "size": "8 MB"},
}
POD = """
cluster: {nodes: 2, node: dgx-h100, network: {type: single_switch, bandwidth: 400 Gb/s}}
collective: {op: all_reduce, size: 1 MiB}
sweep: {cluster.nodes: [2, 4]}
plan: {minimize: time}
"""
# Each command's words, and the same call in Python. through_cpp.cpp has it in C++.
CALLS = {
    "run": (
        "pod.yaml --set cluster.nodes=3 --explain --json",
        lambda: collsim.run("pod.yaml", set={"cluster.nodes": 3}, explain=True),
    ),
    "bench": ("pod.yaml --sizes 1024,65536 --json", lambda: collsim.bench("pod.yaml", sizes=[1024, 65536])),
    "calibrate": (
        "pod.yaml log.csv --collective all_reduce --json",
        lambda: collsim.calibrate("pod.yaml", "log.csv", collective="all_reduce"),
    ),
    "diagnose": ("pod.yaml timings.csv --json", lambda: collsim.diagnose("pod.yaml", Path("timings.csv"))),
    "replay": ("ops.csv --json", lambda: collsim.replay("ops.csv")),
    "sweep": ("pod.yaml --json", lambda: collsim.sweep(POD)),
    "plan": ("pod.yaml --json", lambda: collsim.plan(Path("pod.yaml"))),
    "topology": ("pod.yaml --json", lambda: collsim.topology("pod.yaml")),
    "import": (
        "topology.conf --node dgx-h100 --json",
        lambda: collsim.import_cluster("topology.conf", node="dgx-h100"),
    ),
    "visualize": ("-o tour.html", lambda: collsim.visualize(output="tour.html")),
    "example": ("superpod", lambda: collsim.example("superpod")),
}


def program(name, *words):
    return subprocess.run([os.environ[name], *words], capture_output=True, text=True)


class Package(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        Path("pod.yaml").write_text(POD)

    def test_three_ways_give_one_result_for_each_command(self):
        Path("log.csv").write_text("size,time\n1024,30\n1048576,60\n1073741824,5000\n")
        Path("topology.conf").write_text("SwitchName=leaf Nodes=n[0-3]\n")
        collsim.run("pod.yaml", set={"faults": [{"rank": 3, "delay": "1 ms"}]}, timings="timings.csv", ops="ops.csv")
        self.assertEqual(re.findall(r"^  (\w+) ", program("COLLSIM", "--help").stdout, re.M), list(CALLS))
        for command, (words, in_python) in CALLS.items():
            with self.subTest(command):
                printed = program("COLLSIM", command, *words.split()).stdout
                self.assertTrue(printed)
                self.assertEqual(program("THROUGH_CPP", command).stdout, printed)
                self.assertEqual(in_python(), json.loads(printed) if "--json" in words else printed)

    def test_a_ring_of_four_sends_one_and_a_half_buffers(self):
        self.assertAlmostEqual(collsim.run(RING)["time_s"], 0.012)

    def test_false_turns_a_flag_off(self):
        for false in (False, 0, pd.Series([False])[0]):
            self.assertNotIn("blame", collsim.run(RING, explain=false))
        self.assertEqual(collsim.run(RING, check=False)["check"]["status"], "off")
        self.assertTrue(collsim.bench(RING, agg_iters=2, blocking=True)["rows"])

    def test_points_go_into_a_data_frame(self):
        frame = pd.DataFrame(collsim.sweep(RING | {"sweep": {"cluster.nodes": range(2, 5, 2)}})["points"])
        self.assertEqual(list(frame.time_s.round(9)), [0.008, 0.012])
        self.assertEqual(list(frame.messages), [4, 24])

    def test_errors_have_the_command_lines_words(self):
        with self.assertRaises(collsim.InvalidScenario) as caught:
            collsim.run("pod.yaml", set={"sead": 1})
        self.assertEqual(f"{caught.exception}\n", program("COLLSIM", "run", "pod.yaml", "--set", "sead=1").stderr)
        with self.assertRaisesRegex(collsim.InvalidScenario, "did you mean '--explain'"):
            collsim.run(RING, explian=True)
        with self.assertRaisesRegex(collsim.CannotFinish, "rank 2"):
            collsim.run(RING | {"faults": [{"rank": 2, "delay": "never"}]})
        with self.assertWarnsRegex(collsim.ScenarioWarning, "'root' has no effect"):
            collsim.run(RING, set={"collective.root": 1})

    def test_ctrl_c_stops_a_long_call(self):
        # The timer's thread runs only if the call has released the GIL. Unstopped, it takes hours.
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        with self.assertRaises(KeyboardInterrupt):
            collsim.run(RING, set={"cluster.nodes": 4096, "cluster.network.jitter": "1 us", "trials": 10**6})

    def test_the_example_plots(self):
        runpy.run_path(str(EXAMPLE))
        self.assertTrue(Path("spine.png").read_bytes().startswith(b"\x89PNG"))


if __name__ == "__main__":
    unittest.main()
