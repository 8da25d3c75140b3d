#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "configs/document/document.hpp"
#include "reports/output_file.hpp"
#include "reports/pages/page.hpp"

namespace collsim {

inline constexpr Flag report_flag{"--report", "OUT.html", "Write a page that opens offline"};

/// Where `--report` goes, and what reproduces it.
struct ReportFile {
  OutputFile file;
  Provenance provenance;

  void write(const Page& page) const { file.write(html_page(page, provenance)); }
};

/// None without the flag. Refuses what `open_output` does.
std::optional<ReportFile> open_report(std::string_view command, const Arguments& arguments,
                                      const Document& document,
                                      std::vector<std::filesystem::path> inputs = {});

}  // namespace collsim
