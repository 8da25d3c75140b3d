#include <nlohmann/json.hpp>

#include "tests/cli/support.hpp"
#include "tests/configs/log_support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

/// A site with a slower launch and slower NICs than its presets, and logs from it.
class Calibrate : public testing::Test {
 protected:
  static nlohmann::json json_of(std::vector<std::string> words) {
    words.emplace_back("--json");
    const auto outcome = call_program(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  static nlohmann::json rows_on(const std::string& file, int nodes) {
    return json_of({"bench", file, "-b", "8", "-e", "1G", "-f", "8", "-c", "0", "--set",
                    fmt::format("cluster.nodes={}", nodes)})["rows"];
  }

  /// The row at `spike` takes twenty times as long as it should.
  std::string log_of(int nodes, long spike = 0) {
    auto text = "all_reduce_perf\n" + rank_list(nodes, 2) + log_header;
    for (const auto& row : rows_on(site, nodes)) {
      const double time = row["time_s"].get<double>() * (row["size_bytes"] == spike ? 20e6 : 1e6);
      text += all_reduce_row(row["size_bytes"], time, 2 * nodes);
    }
    return folder.write(fmt::format("{}.log", nodes), text);
  }

  ScratchFolder folder;
  std::string pod = folder.write("pod.yaml",
                                 "cluster: {nodes: 2, node: {gpu: h100, gpus: 2}, "
                                 "network: {type: single_switch, bandwidth: 100 Gb/s}}");
  std::string start =
      folder.write("start.yaml", "cluster: pod.yaml\ncollective: {algorithm: ring}");
  std::string site = folder.write(
      "site.yaml", folder.read("start.yaml") +
                       "\nlibrary: {gpu: {kernel_latency: 12 us}, network: {efficiency: 0.6}}");
  std::string fitted = folder.path("fitted.yaml");
};

TEST_F(Calibrate, PredictsALargerClusterOfTheSiteDespiteASpike) {
  const auto fit = json_of({"calibrate", start, log_of(1, 64), log_of(2), "-o", fitted});
  EXPECT_GT(fit["error"]["held_out"]["before"], 0.1);
  EXPECT_LT(fit["error"]["held_out"]["after"], 0.03);

  const auto truth = rows_on(site, 6);
  std::filesystem::remove(pod);
  const auto predicted = rows_on(fitted, 6);
  for (std::size_t row = 0; row < truth.size(); ++row) {
    EXPECT_NEAR(predicted[row]["time_s"].get<double>() / truth[row]["time_s"].get<double>(), 1, 0.1)
        << truth[row];
  }
}

TEST_F(Calibrate, LeavesTheNetworkAloneWhenNoLogCrossesIt) {
  const auto fit = json_of({"calibrate", start, log_of(1), "-o", fitted});
  for (const auto& knob : fit["knobs"]) {
    if (!knob["name"].get<std::string>().starts_with("network")) continue;
    EXPECT_EQ(knob["finding"], "no_effect");
    EXPECT_EQ(knob["factor"], 1);
  }
  const auto library = descendant(Document::load(fitted).root(), "library");
  EXPECT_FALSE(descendant(library, "network"));
  EXPECT_NEAR(std::stod(descendant(library, "gpu.kernel_latency")->text), 12, 1);
}

TEST_F(Calibrate, RefusesAndKeepsItsInputs) {
  const auto log = log_of(1);
  const auto before = folder.read("1.log");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"calibrate", start}, "no log is given"},
      {{"calibrate", start, log, "-o", log}, "choose another path"},
      {{"calibrate", start, log, "--set", "library=ideal", "-o", fitted}, "nothing to fit"},
      {{"calibrate", start, start, "-o", fitted}, "no rows"}};
  for (const auto& [words, message] : cases) {
    const auto outcome = call_program(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(folder.read("1.log"), before);
  EXPECT_FALSE(std::filesystem::exists(fitted));
}

}  // namespace
}  // namespace collsim
