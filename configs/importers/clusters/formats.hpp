#pragma once

#include "configs/importers/clusters/wiring.hpp"

// One reader a format. `file` names the text in messages; each throws BadInput.

namespace collsim {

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

}  // namespace collsim
