#include "configs/logs/log_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "configs/document/diagnostic.hpp"
#include "configs/document/input_files.hpp"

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

/// What nccl-tests printed while it wrote this file with -J. None if the text is no such JSON.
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

bool mentions(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

/// Without mpirun's "[1,0]<stdout>:", which may also stand within a line, and terminal colours.
std::string without_tags(std::string line) {
  for (const std::string_view tag : {"]<stdout>:", "]<stderr>:"}) {
    for (auto end = line.find(tag); end != std::string::npos; end = line.find(tag, end)) {
      const auto begin = line.find_last_not_of("0123456789,", end - 1);
      const auto from = begin < end && line[begin] == '[' ? begin : end;
      line.erase(from, end + tag.size() - from);
      end = from;
    }
  }
  return without_colours(std::move(line));
}

/// "all_reduce_perf" from "/opt/build/all_reduce_perf_mpi -b 8", or nothing.
std::string program_in(std::string_view line) {
  constexpr std::string_view ending = "_perf";
  const auto end = line.rfind(ending);
  if (end == std::string_view::npos) return {};
  const auto begin = line.find_last_not_of("abcdefghijklmnopqrstuvwxyz_", end) + 1;
  return std::string{line.substr(begin, end + ending.size() - begin)};
}

std::optional<std::int64_t> whole_number_after(Cells::const_iterator word, const Cells& words) {
  constexpr std::size_t most_digits = 9;
  if (words.end() - word < 2 || !all_digits(word[1]) || word[1].size() > most_digits) return {};
  return std::stoll(word[1]);
}

std::optional<std::int64_t> whole_number_after(std::string_view word, const Cells& words) {
  return whole_number_after(std::ranges::find(words, word), words);
}

class TableScanner {
 public:
  TableScanner(Location file, bool has_lines, ParseContext& context)
      : file_{std::move(file)}, has_lines_{has_lines}, context_{context} {}

  void scan(std::string_view raw) {
    ++line_;
    const std::string plain = without_tags(std::string{raw});
    // A new job's first words come before its header, also after a table that was cut off.
    if (mentions(plain, "nccl-library=")) begin_job();
    environment_.scan(plain, at_line(line_));
    const auto line = without_nccl_message(plain);
    if (trimmed(line).empty() || scan_row(line) || scan_job_line(line)) return;
    if (const auto layout = LogLayout::of_header(line)) {
      // Jobs that run side by side print their headers among each other's rows.
      if (ended_ || table_.hosts.empty()) begin_job();
      finish_row();
      layout_ = layout;
    } else if (const auto program = program_in(line); !program.empty()) {
      mentioned_ = program;
    } else if (layout_ ? !ended_ && layout_->resembles_row(line) : LogLayout::begins_row(line)) {
      context_.warn(at_line(line_), "this line is no row that can be read, so it is left out",
                    "a row has the cells that the table's header names");
    }
  }

  std::vector<LogTable> finish() && {
    begin_job();
    return std::move(tables_);
  }

 private:
  [[nodiscard]] Location at_line(int line) const {
    return has_lines_ ? Location{file_.origin, line, 1} : file_;
  }

  /// NCCL writes "host:pid:tid [device] NCCL INFO ..." wherever the cursor is, also within a row.
  [[nodiscard]] std::string without_nccl_message(std::string line) const {
    const auto marker = std::min(line.find("] NCCL INFO"), line.find("] NCCL WARN"));
    if (marker == std::string::npos) return line;
    line.erase(std::min(line.rfind(" [", marker), marker));
    for (int field = 0; field < 2; ++field) line.erase(std::min(line.rfind(':'), line.size()));
    const auto word = line.find_last_of(" \t") + 1;
    for (auto at = word; at < line.size(); ++at) {
      if (hosts_.contains(line.substr(at))) return line.erase(at);
    }
    // Of an unknown host, a name that touches a cell is taken to begin with a letter.
    return line.erase(std::min(line.find_first_not_of("-0123456789", word), line.size()));
  }

  bool scan_row(std::string_view line) {
    if (!layout_) layout_ = LogLayout::of_row(line);
    auto row = layout_ ? layout_->row_in(line) : std::nullopt;
    if (!row) return !row_.empty() && layout_->repair(row_, line);
    finish_row();
    row_ = *std::move(row);
    row_line_ = line_;
    return true;
  }

  bool scan_job_line(std::string_view line) {
    if (mentions(line, "Collective test starting")) {
      begin_job();
      table_.program = program_in(line);
    } else if (mentions(line, "Collective test concluded")) {
      if (table_.program.empty()) table_.program = program_in(line);
    } else if (mentions(line, "nThread") && mentions(line, "nGpus")) {
      begin_job();
      scan_settings(blank_separated(line));
    } else if (mentions(line, "Rank") && mentions(line, " Pid ") && mentions(line, " device ")) {
      scan_rank(blank_separated(line));
    } else if (mentions(line, "Blocking Enabled")) {
      table_.launching.blocking = true;
    } else if (mentions(line, "Out of bounds values") || mentions(line, "Avg bus bandwidth")) {
      finish_row();
      if (!ended_) table_.settings = environment_.end_job();
      table_.failed |= mentions(line, "Out of bounds values") && mentions(line, "FAILED");
      ended_ = true;
    } else {
      return false;
    }
    return true;
  }

  /// "nThread 1 nGpus 8 ... warmup iters: 5 iters: 20 agg iters: 1"
  void scan_settings(const Cells& words) {
    table_.hosts.clear();
    table_.gpus_per_thread = whole_number_after("nGpus", words);
    table_.uses_graphs = whole_number_after("graph:", words) > 0;
    if (const auto agg = std::ranges::find(words, "agg"); agg != words.end())
      table_.launching.aggregated = std::max(whole_number_after(agg + 1, words).value_or(1), 1L);
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
      if (*word == "iters:" && all_digits(word[-1])) {
        table_.iterations = whole_number_after(word, words);
        return;
      }
    }
  }

  /// "Rank 3 Group 0 Pid 912 on node1 device 3 [0x1b] NVIDIA H100"
  void scan_rank(const Cells& words) {
    const auto rank = whole_number_after("Rank", words);
    const auto on = std::ranges::find(words, "on");
    if (!rank || words.end() - on < 4) return;
    begin_job();
    if (*rank == 0) {
      table_.hosts.clear();
      table_.gpus.clear();
      ranks_elsewhere_ = 0;
      first_group_ = whole_number_after("Group", words).value_or(0);
    }
    hosts_.insert(on[1]);
    if (whole_number_after("Group", words).value_or(first_group_) != first_group_) {
      table_.split = true;
      ++ranks_elsewhere_;
      return;
    }
    table_.hosts[std::max(*rank - ranks_elsewhere_, 0L)] = on[1];
    std::string gpu;
    for (auto word = on + 4; word != words.end(); ++word) {
      if (!word->starts_with('[')) gpu += (gpu.empty() ? "" : " ") + *word;
    }
    table_.gpus.insert(gpu);
  }

  /// Closes the table, if it has rows.
  void begin_job() {
    finish_row();
    const bool had_footer = std::exchange(ended_, false);
    if (table_.rows.empty()) return;
    if (!had_footer) table_.settings = environment_.end_job();
    tables_.push_back(std::exchange(table_, {}));
  }

  void finish_row() {
    if (row_.empty()) return;
    auto row = layout_->read(std::exchange(row_, {}));
    if (!row) {
      context_.warn(at_line(row_line_), "this row is cut short or damaged, so it is left out",
                    "a row needs its out-of-place time and bandwidths");
      return;
    }
    row->line = row_line_;
    if (row->is_cpu_time && !recover_time(*row)) return;
    check_time(*row);
    if (table_.rows.empty()) {
      table_.where = at_line(row_line_);
      table_.mentioned = mentioned_;
    }
    table_.rows.push_back(*row);
  }

  /// Under -C 1 only algbw tells the collective's time, and with two decimals.
  bool recover_time(LogRow& row) {
    constexpr double least_algbw = 0.25;
    if (!std::exchange(warned_of_cpu_time_, true)) {
      context_.warn(
          at_line(row.line), "this table shows the CPU's time, so times follow from algbw",
          fmt::format("rows below {} GB/s are left out; run without -C 1 for all", least_algbw));
    }
    if (row.algbw < least_algbw) return false;
    row.time = Seconds{row.size.count / (*row.algbw * 1e9)};
    return true;
  }

  /// A row says its time twice, which shows a wrong unit or column.
  void check_time(const LogRow& row) const {
    const auto refuse = [&](std::string problem) {
      throw BadInput{
          at_line(row.line), std::move(problem),
          "sizes are in bytes, times in us and bandwidths in GB/s; repair or remove the row"};
    };
    if (row.size.count == 0) return;
    if (row.time < Seconds{1e-9}) refuse("this row's time is zero");
    const double implied = (row.size / row.time).bytes_per_second / 1e9;
    // Early versions left a rank's own shard, up to half the size, out of algbw.
    if (row.algbw && (*row.algbw > 1.05 * implied + 0.01 || *row.algbw < 0.45 * implied - 0.01)) {
      refuse(fmt::format("{} in {} is {:.2f} GB/s, but this row's algbw is {}", to_text(row.size),
                         to_text(row.time), implied, *row.algbw));
    }
  }

  Location file_;
  bool has_lines_;
  ParseContext& context_;
  int line_ = 0;
  std::vector<LogTable> tables_;
  LogTable table_;
  bool ended_ = false;  // the table's footer has come
  std::optional<LogLayout> layout_;
  Cells row_;  // held until the next begins, as the rest of it may yet come
  int row_line_ = 0;
  std::string mentioned_;
  std::set<std::string> hosts_;
  LogEnvironment environment_;
  std::int64_t first_group_ = 0;
  std::int64_t ranks_elsewhere_ = 0;  // so far, in other groups than the first
  bool warned_of_cpu_time_ = false;
};

}  // namespace

std::vector<LogTable> find_tables(std::string_view text, const Location& file,
                                  ParseContext& context) {
  const auto printed = printed_form(text, file);
  TableScanner scanner{file, !printed, context};
  for (const auto line : split_at(printed ? *printed : text, '\n')) scanner.scan(line);
  return std::move(scanner).finish();
}

}  // namespace collsim
