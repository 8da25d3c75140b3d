#pragma once

#include <string>
#include <string_view>

#include "reports/json.hpp"

namespace collsim {

/// What gives the same page again.
struct Provenance {
  std::string command;
  std::string scenario;  // as YAML that stands alone; empty where the command needs none
  std::string seed;
};

struct Page {
  std::string_view script;  // below web/; its `draw(main, data)` fills the page
  std::string title;
  Json::Object data;
};

/// One file of HTML that needs no other, and no network.
std::string html_page(const Page& page, const Provenance& provenance, const Json& findings);

}  // namespace collsim
