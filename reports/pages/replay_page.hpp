#pragma once

#include "reports/pages/page.hpp"
#include "sim/studies/replay/analysis.hpp"

namespace collsim {

Page replay_page(const JobGraph& graph, const JobAnalysis& analysis);

}  // namespace collsim
