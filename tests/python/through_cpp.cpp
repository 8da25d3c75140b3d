// Prints what the library gives for one command, on the files that package_test.py writes.
#include <collsim/commands.hpp>
#include <iostream>

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): it fails the test
  using namespace collsim;
  const Experiment pod = Experiment::from_file("pod.yaml");
  const std::map<std::string, std::function<std::string()>> commands{
      {"run", [&] { return run(pod.with("cluster.nodes", "3"), {.explain = true}).json; }},
      {"bench", [&] { return bench(pod, {.sizes = "1024,65536"}).json; }},
      {"calibrate",
       [&] { return calibrate(pod, {.logs = {"log.csv"}, .collective = "all_reduce"}).json; }},
      {"diagnose", [&] { return diagnose(pod, {.timings = {"timings.csv"}}).json; }},
      {"replay", [&] { return replay({.traces = {"ops.csv"}}).json; }},
      {"sweep", [&] { return sweep(pod).json; }},
      {"plan", [&] { return plan(pod).json; }},
      {"topology", [&] { return topology(pod).json; }},
      {"import", [&] { return import_cluster("topology.conf", {.node = "dgx-h100"}).json; }},
      {"visualize", [&] { return visualize({.output = "tour.html"}).text; }},
      {"example", [&] { return example("superpod").text; }}};
  std::cout << commands.at(argv[1])();
}
