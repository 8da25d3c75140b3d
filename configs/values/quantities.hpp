#pragma once

#include "configs/values/field.hpp"
#include "configs/values/numbers.hpp"
#include "topologies/bill.hpp"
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

/// Zero or more, with a decimal suffix: "2e12", "2T", "2 trillion", "1,500,000".
double read_amount(const Field& field);
/// The same, with "$" or "USD" if the writer likes.
Dollars read_dollars(const Field& field);
/// "700 W", "1.5 MW"
Watts read_power(const Field& field);
/// Positive, and free of the clock's limit: "90 days".
Seconds read_span(const Field& field);

}  // namespace collsim
