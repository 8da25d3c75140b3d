#pragma once

#include "reports/pages/page.hpp"
#include "topologies/bill.hpp"
#include "topologies/survey.hpp"

namespace collsim {

Page topology_page(const Cluster& cluster, const Survey& parts, const Bill& bill);

}  // namespace collsim
