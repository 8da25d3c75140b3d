#pragma once

#include "configs/document/workload_files.hpp"

namespace collsim {

inline constexpr std::string_view sacct_hint =
    "give a table with submit_s, gpus and duration_s, or the output of: sacct -aXP -S 2025-01-01 "
    "-o JobID,Account,Submit,Start,End,Timelimit,AllocTRES";

/// What `sacct` printed, cut into cells, which point into the file's text.
struct SacctRows {
  struct Row {
    int line = 0;
    Words cells;
  };

  std::vector<std::string> titles;  // in lower case; none without a header
  std::vector<Row> rows;
};

/// Refuses a file that is not from `sacct`.
SacctRows sacct_rows(const EmbeddedFile& file);

}  // namespace collsim
