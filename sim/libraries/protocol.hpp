#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace collsim {

/// How NCCL tells a receiver that data is there: by flags in every 8 or 128 bytes, or by a fence.
enum class Protocol : std::uint8_t { ll, ll128, simple };

inline constexpr auto protocol_names = std::to_array<std::string_view>({"ll", "ll128", "simple"});
inline constexpr std::array all_protocols{Protocol::ll, Protocol::ll128, Protocol::simple};

constexpr std::string_view name_of(Protocol how) { return protocol_names.at(std::size_t(how)); }

template <class Figure>
struct ByProtocol {
  Figure ll{};
  Figure ll128{};
  Figure simple{};

  constexpr const Figure& operator[](Protocol protocol) const {
    if (protocol == Protocol::simple) return simple;
    return protocol == Protocol::ll ? ll : ll128;
  }
};

inline constexpr ByProtocol<double> wire_bytes_per_byte{2, 128.0 / 120, 1};

}  // namespace collsim
