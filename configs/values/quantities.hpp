#pragma once

#include "configs/values/field.hpp"
#include "configs/values/numbers.hpp"
#include "topologies/units.hpp"

namespace collsim {

inline constexpr Bytes largest_size = 1024_GiB * 1024;

/// "1 GB" is 10^9 bytes; "1 GiB" and "1G" are 2^30; a bare number is bytes.
Bytes read_size(const Field& field);
/// Positive. "400 Gb/s", "400Gbps" and "50 GB/s" are the same.
Bandwidth read_bandwidth(const Field& field);
/// From 0, which alone needs no unit, to `longest_run`.
Duration read_time(const Field& field);
/// None where `unit` is no unit of time.
std::optional<WideNumber> picoseconds_in_unit(std::string_view unit);

}  // namespace collsim
