#include <fmt/format.h>

#include <algorithm>

#include "configs/document/input_files.hpp"
#include "configs/importers/clusters/formats.hpp"

namespace collsim {
namespace {

// The matrix of `nvidia-smi topo -m`: a row and a column for each GPU, and then for each NIC.

bool names_a_gpu(std::string_view word) {
  return word.starts_with("GPU") && all_digits(word.substr(3));
}
bool is_under_a_switch(std::string_view path) { return path == "PIX" || path == "PXB"; }
bool is_path(std::string_view word) {
  return word == "X" || word == "SYS" || word == "NODE" || word == "PHB" ||
         is_under_a_switch(word) ||
         (word.starts_with("NV") && word.size() <= 5 && all_digits(word.substr(2)));
}

HostTopology host_from(const std::vector<Words>& rows) {
  const std::size_t gpus = rows.size();
  HostTopology host{.gpus = static_cast<int>(gpus),
                    .ports = static_cast<int>(rows.front().size() - gpus)};
  int most_links = 0;
  for (const Words& row : rows) {
    std::map<int, int>& peers = host.peers.emplace_back();
    for (int gpu = 0; gpu < host.gpus; ++gpu) {
      if (!row[gpu].starts_with("NV")) continue;
      peers[gpu] = std::stoi(std::string{row[gpu].substr(2)});
      most_links = std::max(most_links, peers[gpu]);
    }
  }
  for (std::size_t nic = gpus; nic < rows.front().size(); ++nic)
    host.nics +=
        std::ranges::any_of(rows, [&](const Words& row) { return is_under_a_switch(row[nic]); })
            ? 1
            : 0;
  host.through_root = host.nics == 0;
  host.nics = std::min(host.through_root ? host.ports : host.nics, host.gpus);
  if (gpus == 1) return host;
  const auto [fewest, most] = std::ranges::minmax(host.peers, {}, &std::map<int, int>::size);
  // Through a switch, every peer is reached by all of a GPU's links.
  const bool is_switched = most_links >= (most.size() > 3 ? 6 : 12);
  host.has_nvswitch = is_switched;
  for (const auto& [peer, links] : most)
    host.nvlinks = is_switched ? most_links : host.nvlinks + links;
  host.interconnect = is_switched ? Interconnect::switched : Interconnect::mesh;
  if (fewest.size() < gpus - 1) {
    host.interconnect = Interconnect::pcie;
    if (most.empty() || host.nics == 0)
      host.through_root = !std::ranges::all_of(
          std::span{rows.front()}.subspan(1, gpus - 1),
          [](std::string_view path) { return is_under_a_switch(path) || path.starts_with("NV"); });
  }
  return host;
}

}  // namespace

std::optional<HostTopology> read_nvidia_smi_matrix(std::string_view text, const Location& file) {
  if (text.find("GPU0") == std::string_view::npos) return std::nullopt;
  const std::string plain = without_colours(std::string{text});
  std::vector<Words> rows;
  each_topology_line(plain, file, [&](std::string_view line, const Location& where) {
    const Words words = blank_parted_words(line);
    if (words.size() < 2 || !names_a_gpu(words[0]) || !is_path(words[1])) return;
    const Words paths{words.begin() + 1, std::find_if_not(words.begin() + 1, words.end(), is_path)};
    if (paths.size() <= rows.size() || paths[rows.size()] != "X" ||
        (!rows.empty() && paths.size() != rows.front().size())) {
      throw BadInput{where, fmt::format("the row of {} does not fit the matrix", words[0]),
                     "give the whole output of nvidia-smi topo -m, for one host"};
    }
    rows.push_back(paths);
  });
  if (rows.empty()) return std::nullopt;
  const auto header = plain.substr(0, plain.find('\n', plain.find("GPU0")));
  if (header.find(fmt::format("GPU{}", rows.size())) != std::string::npos) {
    throw BadInput{file, fmt::format("the matrix has no row for GPU{}", rows.size()),
                   "give the whole output of nvidia-smi topo -m"};
  }
  return host_from(rows);
}

}  // namespace collsim
