#include "reports/named_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/summary.hpp"
#include "topologies/bill.hpp"

namespace collsim {
namespace {

void add_figures(const std::string& key, const Json& value, NamedFigures& figures) {
  std::visit(
      [&]<class Content>(const Content& content) {
        if constexpr (std::is_same_v<Content, Json::Object>) {
          for (const auto& [inner, part] : content)
            add_figures(fmt::format("{}.{}", key, inner), part, figures);
        } else if constexpr (std::is_same_v<Content, Json::Array>) {
          if (key != "jobs" || content.size() == 1) return;
          for (std::size_t at = 0; at < content.size(); ++at)
            add_figures(fmt::format("jobs.{}", at), content[at], figures);
        } else if constexpr (std::is_arithmetic_v<Content> && !std::is_same_v<Content, bool>) {
          if (std::isfinite(static_cast<double>(content))) figures.emplace_back(key, content);
        }
      },
      value.content());
}

}  // namespace

Json::Object figures_json(std::span<const Figure> figures) {
  Json::Object members;
  for (const Figure& figure : figures) members.emplace_back(figure.key, figure.value);
  return members;
}

std::string figure_lines(std::span<const Figure> figures) {
  std::string lines;
  for (const auto& [key, value, label, shown] : figures) {
    if (label.empty() || shown == Figure::Shown::on_page) continue;
    const auto* count = std::get_if<std::int64_t>(&value.content());
    for (const auto& [name, number] : figures_in({{std::string{key}, value}})) {
      const bool is_count = count != nullptr && !key.ends_with("bytes");
      lines += summary_line(label, is_count ? with_commas(*count) : figure_text(name, number));
    }
  }
  return lines;
}

Json::Array figure_tiles(std::span<const Figure> figures) {
  Json::Array tiles;
  for (const auto& [key, value, label, shown] : figures) {
    if (!label.empty() && shown != Figure::Shown::in_text)
      tiles.emplace_back(Json::Object{{"key", key}, {"label", label}});
  }
  return tiles;
}

NamedFigures figures_in(const Json::Object& members) {
  NamedFigures figures;
  for (const auto& [key, value] : members) add_figures(key, value, figures);
  return figures;
}

void put_nested(Json::Object& members, std::string_view key, const Json& value) {
  const std::size_t dot = key.find('.');
  if (dot == std::string_view::npos) return void(members.emplace_back(key, value));
  const std::string outer{key.substr(0, dot)};
  auto parent = std::ranges::find(members, outer, &Json::Object::value_type::first);
  if (parent == members.end()) parent = members.emplace(parent, outer, Json::Object{});
  const auto* known = std::get_if<Json::Object>(&parent->second.content());
  Json::Object inner = known != nullptr ? *known : Json::Object{};
  put_nested(inner, key.substr(dot + 1), value);
  parent->second = std::move(inner);
}

std::string figure_text(std::string_view key, double value) {
  if (key.ends_with("bytes_per_s")) return to_text(Bandwidth{value});
  if (key.ends_with("_s") && !key.ends_with("_per_s")) return to_text(Seconds{value});
  if (key.ends_with("bytes")) return to_text(Bytes{std::llround(value)});
  if (key.ends_with("_usd")) return to_text(Dollars{value});
  if (key.ends_with("_w")) return to_text(Watts{value});
  const std::size_t dot = key.rfind('.');
  if (dot == std::string_view::npos && value >= 1e4 && value < 1e10)
    return with_commas(std::llround(value));
  return dot == std::string_view::npos ? fmt::format("{:.4g}", value)
                                       : figure_text(key.substr(0, dot), value);
}

}  // namespace collsim
