#pragma once

#include "configs/importers/clusters/wiring.hpp"

// One reader a format. `file` names the text in messages; each throws BadInput.

namespace collsim {

Wiring read_ibnetdiscover(std::string_view text, const Location& file,
                          const ImportOptions& options);
Wiring read_slurm_topology(std::string_view text, const Location& file,
                           const ImportOptions& options);
/// With a header of three fields, it is the dialect of ASTRA-sim's ns-3 back end.
Wiring read_simai_topology(std::string_view text, const Location& file,
                           const ImportOptions& options);
Wiring read_astra_network(std::string_view text, const Location& file,
                          const ImportOptions& options);

}  // namespace collsim
