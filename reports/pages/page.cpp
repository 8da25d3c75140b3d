#include "reports/pages/page.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "reports/summary.hpp"

namespace collsim {

/// Everything below reports/pages/web and reports/pages/vendor, from cmake/embed.cmake.
std::span<const std::pair<std::string_view, std::string_view>> page_files();

namespace {

constexpr std::string_view web_folder = "pages/web/";
constexpr std::string_view vendor_folder = "pages/vendor/";

/// The files of a folder with one ending, in the order of their paths.
std::string joined_files(std::string_view folder, std::string_view ending) {
  std::string text;
  for (const auto& [path, contents] : page_files()) {
    if (path.starts_with(folder) && path.ends_with(ending)) text.append(contents) += '\n';
  }
  return text;
}

/// Without a '<', no text can end the element that holds it.
std::string json_in_script(const Json& value) {
  std::string text;
  for (const char letter : json_line(value)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

std::string script_url(std::string_view source) {
  std::string url = "data:text/javascript;charset=utf-8,";
  for (const char letter : source) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isprint(byte) != 0 && letter != '%' && letter != '#' && letter != '?') {
      url += letter;
    } else {
      url += fmt::format("%{:02X}", byte);
    }
  }
  return url;
}

/// Lets the scripts import each other as the modules that they are, with no bundler.
Json import_map(std::string_view entry) {
  Json::Object imports;
  for (const auto& [path, contents] : page_files()) {
    if (!path.starts_with(web_folder) || !path.ends_with(".js")) continue;
    const auto name = path.substr(web_folder.size());
    imports.emplace_back(name == entry ? "entry" : fmt::format("collsim/{}", name),
                         script_url(contents));
  }
  return Json::Object{{"imports", std::move(imports)}};
}

}  // namespace

std::string html_page(const Page& page, const Provenance& provenance, const Json& findings) {
  const Json::Object contents{{"title", page.title},
                              {"findings", findings},
                              {"command", provenance.command},
                              {"scenario", provenance.scenario},
                              {"seed", provenance.seed},
                              {"version", version()},
                              {"data", page.data}};
  return fmt::format(fmt::runtime(joined_files(web_folder, ".html")),
                     fmt::arg("styles", joined_files(web_folder, ".css")),
                     fmt::arg("licences", joined_files(vendor_folder, ".txt")),
                     fmt::arg("libraries", joined_files(vendor_folder, ".js")),
                     fmt::arg("contents", json_in_script(contents)),
                     fmt::arg("imports", json_in_script(import_map(page.script))));
}

}  // namespace collsim
