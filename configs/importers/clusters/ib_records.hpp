#pragma once

#include <optional>
#include <string>
#include <vector>

#include "configs/document/diagnostic.hpp"
#include "topologies/units.hpp"

namespace collsim {

/// What `ibnetdiscover` printed, with each device and cable once.
struct IbRecords {
  struct Device {
    std::string id;  // "S-" or "H-", and the GUID
    std::string description;
    bool is_switch = false;
    bool has_record = false;  // otherwise only another's port names it
  };
  struct Port {
    std::uint32_t device = 0;
    int number = 0;
    friend auto operator<=>(const Port&, const Port&) = default;
  };
  struct Link {
    Port a;
    Port b;
    std::optional<Bandwidth> bandwidth;
  };

  std::vector<Device> devices;
  std::vector<Link> links;
  std::int64_t port_lines = 0;
  std::vector<std::string> strange_lines;  // "line 12"
};

IbRecords parse_ib_records(std::string_view text, const Location& file);

/// Whether a line opens the record of a switch, a router or an adapter.
bool opens_ib_record(std::string_view line);

/// Whether it is a line of `ibnetdiscover -p`.
bool lists_ib_port(std::string_view line);

}  // namespace collsim
