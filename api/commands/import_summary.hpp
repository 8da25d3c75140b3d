// What `import` says of a file. It is here because `reports` cannot see the importers' types.
#pragma once

#include <string>

#include "configs/importers/clusters/cluster_import.hpp"
#include "reports/json.hpp"

namespace collsim {

std::string import_text(const ImportedCluster& imported);
Json::Object import_json(const ImportedCluster& imported);

}  // namespace collsim
