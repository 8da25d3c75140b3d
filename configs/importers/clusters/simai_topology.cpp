#include <fmt/core.h>

#include <algorithm>

#include "configs/document/yaml_node.hpp"
#include "configs/importers/clusters/formats.hpp"
#include "configs/importers/clusters/gpu_graph.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

Field word_field(const char* name, std::string_view word, const Location& where) {
  return {name, scalar_tree(std::string{word}, where), where};
}

/// Reads the header, then the switches' ids, then a link a line.
class SimaiReader {
 public:
  explicit SimaiReader(const ImportOptions& options) : options_{&options} {}

  void read(const Words& words, const Location& where) {
    if (nodes_ == 0) return read_header(words, where);
    if (std::ssize(wiring_.switches) < switches_) return read_switches(words, where);
    if (std::ssize(wiring_.wires) < links_) return read_link(words, where);
    surplus_.push_back(fmt::format("line {}", where.line));
  }

  Wiring finish(const Location& file) && {
    if (nodes_ == 0 || std::ssize(wiring_.switches) < switches_ ||
        std::ssize(wiring_.wires) < links_) {
      throw BadInput{file,
                     fmt::format("the file ends after {} of its {} switches and {} of its {} links",
                                 wiring_.switches.size(), switches_, wiring_.wires.size(), links_),
                     "copy all of it again, or fix the counts on its first line"};
    }
    wiring_.found = {{"nodes", nodes_},
                     {"gpus", nodes_ - switches_},
                     {"nvswitches", nvswitches_},
                     {"switches", switches_ - nvswitches_},
                     {"links", links_}};
    std::map<Bandwidth, std::int64_t, std::greater<>> by_rate;
    for (const ImportedCable& wire : wiring_.wires) ++by_rate[wire.speed.bandwidth];
    for (const auto& [rate, count] : by_rate) {
      wiring_.found.emplace_back("links at " + exact_text(rate), count);
    }
    wiring_.transport = Transport::roce;
    wiring_.assume("the network is RoCE, which is what this format's simulators model");
    wiring_.leave_out("lines after the links that the header counts", std::move(surplus_));
    add_bare_gpus(wiring_, nodes_ - switches_);
    gather(file);
    return std::move(wiring_);
  }

 private:
  void read_header(const Words& words, const Location& where) {
    if (!is_ns3_header(words) && words.size() != 5 && words.size() != 6) {
      throw BadInput{where, fmt::format("the header has {} fields", words.size()),
                     "it is: nodes, GPUs per server, NVSwitches, other switches, links, GPU type; "
                     "or for ns-3: nodes, switches, links"};
    }
    const auto number = [&](const char* name, std::size_t at, std::int64_t least,
                            std::int64_t most) {
      return read_integer(word_field(name, words[at], where), least, most);
    };
    constexpr std::int64_t most = std::int64_t{1} << 40;
    const bool is_ns3 = is_ns3_header(words);
    if (words.size() == 7) wiring_.left_out.push_back({"the header's last four numbers"});
    nodes_ = number("nodes", 0, 1, most);
    if (!is_ns3) {
      gpus_each_ = number("GPUs per server", 1, 1, nodes_);
      nvswitches_ = number("NVSwitches", 2, 0, nodes_ - 1);
    }
    switches_ = nvswitches_ + number("switches", is_ns3 ? 1 : 3, 0, nodes_ - nvswitches_ - 1);
    links_ = number("links", is_ns3 ? 2 : 4, 0, most);
    if (words.size() == 6) gpu_type_ = words[5];
    check_import_limit(nodes_ - switches_, "GPUs", *options_, where);
    check_import_limit(switches_, "switches", *options_, where);
    check_import_limit(links_, "links", *options_, where);
    ends_.assign(nodes_, gpu_end(0));
    number_gpus();
  }

  /// Once the switches are known, the GPUs are the other ids, in order.
  void number_gpus() {
    if (std::ssize(wiring_.switches) < switches_) return;
    std::uint32_t next = 0;
    for (WireEnd& end : ends_) {
      if (end.kind == WireEnd::Kind::gpu) end.index = next++;
    }
  }

  std::int64_t read_id(const char* name, std::string_view word, const Location& where) const {
    return read_integer(word_field(name, word, where), 0, nodes_ - 1);
  }

  void read_switches(const Words& words, const Location& where) {
    for (const auto word : words) {
      const auto id = read_id("switch id", word, where);
      if (ends_[id].kind != WireEnd::Kind::gpu || std::ssize(wiring_.switches) == switches_) {
        throw BadInput{where, fmt::format("switch {} is listed twice, or is one too many", id),
                       fmt::format("the header counts {} switches in all", switches_)};
      }
      ends_[id] = switch_end(wiring_.switches.size());
      wiring_.switches.push_back({fmt::format("switch{}", id)});
    }
    number_gpus();
  }

  void read_link(const Words& words, const Location& where) {
    constexpr auto example = "a link reads: 0 8 400Gbps 0.0005ms 0";
    if (words.size() != 4 && words.size() != 5) {
      throw BadInput{where, fmt::format("this link has {} fields", words.size()), example};
    }
    const auto a = read_id("source", words[0], where);
    const auto b = read_id("destination", words[1], where);
    if (a == b) throw BadInput{where, fmt::format("{} is linked to itself", a), example};
    wiring_.wires.push_back({ends_[a],
                             ends_[b],
                             {read_bandwidth(word_field("rate", words[2], where)),
                              read_time(word_field("delay", words[3], where))}});
    if (words.size() == 5)
      wiring_.wires.back().speed.loss =
          read_real(word_field("error rate", words[4], where), 0, 0.5);
  }

  /// The keys of `node:` for the header's servers.
  YamlTree server(std::int64_t gpus, const Location& file) {
    auto model = lower_case(gpu_type_);
    if (model == "a800" || model == "h800") {
      model[1] = '1';
      wiring_.assume(fmt::format("an {} is an {}, but for the file's NVLink", gpu_type_, model));
    }
    try {
      model = fmt::format("gpu: {}, ",
                          gpu_preset(word_field("gpu", model, file))->find("gpu")->value->text);
    } catch (const BadInput&) {
      wiring_.assume(
          fmt::format("the GPUs are plain, as no preset is called {}; --node names a model",
                      in_quotes(gpu_type_)));
      model.clear();
    }
    return parse_yaml(fmt::format("{{{}gpus: {}}}", model, gpus), file);
  }

  void gather(const Location& file) {
    const bool told = options_->node != nullptr;
    if (gpus_each_ == 0 || (told && options_->machine.node.gpus == 1)) {
      return gather_as_told(wiring_, *options_, file);
    }
    if (told && options_->machine.node.gpus != gpus_each_) {
      throw BadInput{file,
                     fmt::format("the file's servers have {} GPUs, but --node has {}", gpus_each_,
                                 options_->machine.node.gpus),
                     "leave out --node, and the file's GPU type is used"};
    }
    if (told) assume_node(*options_, wiring_);
    std::vector<bool> is_nvswitch(switches_);
    std::fill_n(is_nvswitch.begin(), nvswitches_, true);
    if (!told && gpus_each_ > 1 && !has_nvlink(wiring_, gpus_each_, is_nvswitch, file)) {
      wiring_.assume(
          "the file has no cables within servers, so each GPU is a node, without NVLink");
      gpus_each_ = 1;
    }
    gather_into_hosts(wiring_, told ? options_->node : server(gpus_each_, file), gpus_each_,
                      is_nvswitch, file);
  }

  const ImportOptions* options_;
  Wiring wiring_;
  std::int64_t nodes_ = 0;
  std::int64_t gpus_each_ = 0;  // 0 in the ns-3 dialect
  std::int64_t nvswitches_ = 0;
  std::int64_t switches_ = 0;  // with the NVSwitches
  std::int64_t links_ = 0;
  std::string gpu_type_;
  std::vector<WireEnd> ends_;  // by id
  std::vector<std::string> surplus_;
};

}  // namespace

Wiring read_simai_topology(std::string_view text, const Location& file,
                           const ImportOptions& options) {
  SimaiReader reader{options};
  each_topology_line(text, file, [&](std::string_view line, const Location& where) {
    reader.read(blank_parted_words(line), where);
  });
  return std::move(reader).finish(file);
}

}  // namespace collsim
