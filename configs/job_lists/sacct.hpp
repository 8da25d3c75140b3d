#pragma once

#include "configs/job_lists/listed_jobs.hpp"

namespace collsim {

/// With any delimiter or in fixed widths, and with a header or without.
std::vector<ListedJob> read_sacct(const EmbeddedFile& file, ParseContext& context);

/// "2025-04-13T16:35:12", since 1970.
std::optional<Seconds> date_in(std::string_view text);
/// "1-02:03:04", "02:03:04" or "03:04.5".
std::optional<Seconds> clock_span_in(std::string_view text);

}  // namespace collsim
