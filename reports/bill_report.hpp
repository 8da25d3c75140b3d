#pragma once

#include <string>
#include <string_view>

#include "reports/json.hpp"
#include "topologies/bill.hpp"

namespace collsim {

inline constexpr std::string_view illustrative_note =
    "Prices are illustrative; 'prices:' names a file of your own.\n";

/// A table of the parts that the bill has, and their total.
std::string bill_text(const Bill& bill);
Json::Object bill_json(const Bill& bill);

}  // namespace collsim
