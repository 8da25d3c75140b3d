#include "reports/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/summary.hpp"

namespace collsim {
namespace {

struct JsonConverter {
  using Converted = nlohmann::ordered_json;

  Converted operator()(const auto& scalar) const { return scalar; }

  Converted operator()(double number) const {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
    return number;
  }

  Converted operator()(const Json::Array& items) const {
    auto array = Converted::array();
    for (const auto& item : items) array.push_back(std::visit(*this, item.content()));
    return array;
  }

  Converted operator()(const Json::Object& members) const {
    return with_members(Converted::object(), members);
  }

  [[nodiscard]] Converted with_members(Converted object, const Json::Object& members) const {
    for (const auto& [key, value] : members) object[key] = std::visit(*this, value.content());
    return object;
  }
};

}  // namespace

std::string json_document(const Json::Object& members) {
  const auto document = JsonConverter{}.with_members({{"version", version()}}, members);
  return document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string json_line(const Json& value) {
  return std::visit(JsonConverter{}, value.content())
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace collsim
