#include "configs/logs/json_log.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "configs/document/spelling.hpp"

namespace collsim {
namespace {

// The names are those of src/util.cu in nccl-tests 2.17.
using LogJson = nlohmann::json;

std::string cell_of(const LogJson& object, const char* key, const char* otherwise) {
  const LogJson value = object.value(key, LogJson{});
  if (value.is_null()) return otherwise;
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string heading_of(const LogJson& log) {
  const LogJson config = log.value("config", LogJson::object());
  std::string text = fmt::format("nccl-library={}\n", cell_of(log, "nccl_version", ""));
  for (const char* list : {"env", "args"}) {
    for (const LogJson& word : log.value(list, LogJson::array()))
      text += word.get<std::string>() + '\n';
  }
  text += fmt::format("# nThread 1 nGpus {} warmup iters: 1 iters: {} agg iters: {} graph: {}\n",
                      cell_of(config, "ngpus", "1"), cell_of(config, "iterations", "0"),
                      cell_of(config, "aggregated_iterations", "1"), cell_of(config, "graph", "0"));
  if (const auto blocks = cell_of(config, "blocking_collectives", "0");
      blocks != "0" && blocks != "false")
    text += "# Blocking Enabled\n";
  for (const LogJson& device : config.value("devices", LogJson::array())) {
    text += fmt::format("# Rank {} Group {} Pid 0 on {} device 0 {}\n",
                        cell_of(device, "rank", "0"), cell_of(device, "group", "0"),
                        cell_of(device, "hostname", "host"), cell_of(device, "device_info", ""));
  }
  return text;
}

std::string table_of(const LogJson& results) {
  const bool has_cpu_time = results.at(0).at("out_of_place").contains("cpu_time");
  std::string text = fmt::format("# size count type redop root {} algbw busbw #wrong #wrong\n",
                                 has_cpu_time ? "cputime" : "time");
  for (const LogJson& row : results) {
    const LogJson& half = row.at("out_of_place");
    const LogJson other = row.value("in_place", LogJson{});
    text += fmt::format(
        "{} {} {} {} {} {} {} {} {} {}\n", cell_of(row, "size", "?"), cell_of(row, "count", "?"),
        cell_of(row, "type", "?"), cell_of(row, "redop", "none"), cell_of(row, "root", "-1"),
        cell_of(half, has_cpu_time ? "cpu_time" : "time", "?"), cell_of(half, "alg_bw", "?"),
        cell_of(half, "bus_bw", "?"), cell_of(half, "nwrong", "0"),
        other.is_object() ? cell_of(other, "nwrong", "0") : "0");
  }
  return text;
}

}  // namespace

std::optional<std::string> printed_form(std::string_view text, const Location& file) {
  if (!trimmed(text).starts_with('{') || text.find("\"results\"") == std::string_view::npos)
    return std::nullopt;
  try {
    constexpr int deepest = 16;
    const auto log =
        LogJson::parse(text, [](int depth, auto&&... /*rest*/) { return depth < deepest; });
    return heading_of(log) + table_of(log.at("results"));
  } catch (const LogJson::exception& error) {
    const std::string_view cause = error.what();
    throw BadInput{file,
                   fmt::format("this is not the whole JSON of nccl-tests: {}",
                               in_quotes(cause.substr(cause.find("] ") + 2))),
                   "give the file that -J wrote, or what the run printed"};
  }
}

}  // namespace collsim
