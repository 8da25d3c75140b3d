#pragma once

#include "configs/values/field.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// Zero or more, with a decimal suffix: "2e12", "2T", "2 trillion", "1,500,000".
double read_amount(const Field& field);
/// The same, with "$" or "USD" if the writer likes.
Dollars read_dollars(const Field& field);
/// "700 W", "1.5 MW"
Watts read_power(const Field& field);
/// Positive, and free of the clock's limit: "90 days".
Seconds read_span(const Field& field);

}  // namespace collsim
