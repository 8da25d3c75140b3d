// One reader a format. `file` names the text in messages; each throws BadInput.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>

#include "configs/document/diagnostic.hpp"
#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

/// Calls `visit(line, where)` with each line that is neither blank nor a comment, trimmed.
template <class Visit>
void each_topology_line(std::string_view text, Location where, const Visit& visit) {
  where.column = 1;
  for (where.line = 1; !text.empty(); ++where.line) {
    const auto end = std::min(text.find('\n'), text.size());
    const auto line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!line.empty() && !line.starts_with('#')) visit(line, where);
  }
}

/// The words of a line, up to any comment.
inline Words blank_parted_words(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  Words words;
  line = line.substr(0, line.find('#'));
  for (auto at = line.find_first_not_of(blanks); at != std::string_view::npos;) {
    const auto end = line.find_first_of(blanks, at);
    words.push_back(line.substr(at, end - at));
    at = line.find_first_not_of(blanks, end);
  }
  return words;
}

Wiring read_ibnetdiscover(std::string_view text, const Location& file,
                          const ImportOptions& options);
Wiring read_slurm_topology(std::string_view text, const Location& file,
                           const ImportOptions& options);
/// The dialect of ns-3 counts nodes, switches and links, and some simulators add four more numbers.
inline bool is_ns3_header(const Words& words) { return words.size() == 3 || words.size() == 7; }

/// It reads that dialect too.
Wiring read_simai_topology(std::string_view text, const Location& file,
                           const ImportOptions& options);
Wiring read_astra_network(std::string_view text, const Location& file,
                          const ImportOptions& options);

/// What a file shows of the inside of one host.
struct HostTopology {
  std::string gpu_model;  // empty where it does not tell
  int gpus = 0;
  std::optional<Interconnect> interconnect;
  int nvlinks = 0;  // of one GPU; 0 where it does not tell
  int ports = 0;
  int nics = 0;  // the ports that serve the GPUs
  std::optional<Bandwidth> nic_bandwidth;
  std::optional<int> pcie_generation;
  int pcie_lanes = 16;
  bool through_root = false;
  bool has_nvswitch = false;
  int hosts = 1;  // that are alike, and share NVLink
  /// By GPU, its peers on NVLink and the links to each. Empty where the file does not tell.
  std::vector<std::map<int, int>> peers;
};

// Each gives none for a text in another format, and throws BadInput for a broken one.
std::optional<HostTopology> read_nccl_topology(std::string_view text, const Location& file);
std::optional<HostTopology> read_nvidia_smi_matrix(std::string_view text, const Location& file);

/// As `node:` is written, but for `nics`. Notes what it assumes. Throws BadInput.
YamlTree node_of(const HostTopology& host, const Location& file, Wiring& notes);

}  // namespace collsim
