#include "reports/svg_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr double chart_width = 960;
constexpr double chart_margin = 20;
constexpr double text_size = 13;
constexpr double letter_width = 0.58;  // over the size of the text
constexpr double line_height = 1.35;
/// Okabe and Ito's, which suit colour-blind readers. Dashes tell further lines apart.
constexpr std::array chart_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr std::array chart_dashes{"none", "7 4"};

/// Where an axis's values lie, from 0 to 1: evenly, or by decades where they span several.
class ChartScale {
 public:
  ChartScale(const SvgChart::Axis& axis, std::vector<double> values) {
    if (!axis.names.empty()) {
      low_ = -0.5;
      high_ = axis.names.size() - 0.5;
      for (std::size_t at = 0; at < axis.names.size(); at += (axis.names.size() + 11) / 12)
        ticks.emplace_back(at, axis.names[at]);
      return;
    }
    if (axis.limit) values.push_back(axis.limit->value);
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) values = {0, 1};
    auto [least, most] = std::ranges::minmax(values);
    is_log_ = least > 0 && most > 30 * least;
    if (axis.from_zero && !is_log_) least = std::min(least, 0.0);
    const double span = std::max({most - least, std::abs(most) / 50, 1e-300});
    double step = is_log_ ? 1 : std::pow(10, std::floor(std::log10(span / 2.5)));
    for (const double factor : {2.0, 2.5}) step *= !is_log_ && span / step > 6 ? factor : 1;
    low_ = step *
           std::floor((is_log_ ? std::log10(least) : least - (least > span / 30 ? span / 30 : 0)) /
                      step);
    high_ = step * std::ceil((is_log_ ? std::log10(most) : most + span / 30) / step);
    for (int tick = 0; low_ + tick * step <= high_ + step / 2; ++tick) {
      const double value = is_log_ ? std::pow(10, low_ + tick) : low_ + tick * step;
      ticks.emplace_back(value, axis.text(value));
    }
  }

  double operator()(double value) const {
    return ((is_log_ ? std::log10(value) : value) - low_) / (high_ - low_);
  }

  std::vector<std::pair<double, std::string>> ticks;

 private:
  double low_ = 0;
  double high_ = 1;
  bool is_log_ = false;
};

std::vector<double> coordinates(const SvgChart& chart, double SvgChart::Dot::* which) {
  std::vector<double> all;
  for (const SvgChart::Panel& panel : chart.panels) {
    for (const auto& series : panel.series) {
      for (const SvgChart::Dot& dot : series) all.push_back(dot.*which);
    }
  }
  return all;
}

using SvgAttributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add_element(pugi::xml_node parent, const char* tag, SvgAttributes attributes) {
  pugi::xml_node element = parent.append_child(tag);
  for (const auto& [name, value] : attributes) element.append_attribute(name) = value.c_str();
  return element;
}

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

/// Draws from the top down.
class ChartPainter {
 public:
  explicit ChartPainter(const SvgChart& chart)
      : chart_{chart},
        x_{chart.x, coordinates(chart, &SvgChart::Dot::x)},
        y_{chart.y, coordinates(chart, &SvgChart::Dot::y)},
        svg_{add_element(
            document_, "svg",
            {{"xmlns", "http://www.w3.org/2000/svg"}, {"font-family", "system-ui, sans-serif"}})} {}

  std::string paint() && {
    constexpr double title_size = 19;
    constexpr double full_width = chart_width - 2 * chart_margin;
    add_element(svg_, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
    top_ = paragraph(chart_.title, {chart_margin, chart_margin}, full_width, "start", title_size) +
           text_size;
    paint_legend();
    top_ = paragraph(chart_.y.label, {chart_margin, top_}, full_width, "start");
    paint_panels();
    top_ = paragraph(chart_.x.label, {chart_width - chart_margin, top_}, full_width, "end");
    for (const std::string& note : chart_.notes)
      top_ = paragraph(note, {chart_margin, top_}, full_width, "start");
    const double height = top_ + chart_margin;
    svg_.append_attribute("width") = chart_width;
    svg_.append_attribute("height") = pixels(height).c_str();
    svg_.append_attribute("viewBox") = fmt::format("0 0 {} {:.1f}", chart_width, height).c_str();
    std::ostringstream text;
    document_.save(text);
    return text.str();
  }

 private:
  struct Place {
    double x = 0;
    double y = 0;
  };
  struct Frame {
    Place corner;
    double width = 0;
    double height = 0;
  };

  /// Breaks its lines at spaces, or anywhere if it must. Gives the height below it.
  double paragraph(std::string_view text, Place at, double width, const char* anchor,
                   double size = text_size) {
    const auto letters = static_cast<std::size_t>(std::max(width / size / letter_width, 4.0));
    while (!text.empty()) {
      std::size_t end =
          text.size() > letters ? std::min(text.rfind(' ', letters), letters) : text.size();
      while (end < text.size() && (end == 0 || (text[end] & 0xc0) == 0x80))
        ++end;  // not within a character
      add_element(svg_, "text",
                  {{"x", pixels(at.x)},
                   {"y", pixels(at.y + size)},
                   {"text-anchor", anchor},
                   {"font-size", pixels(size)}})
          .text() = without_controls(text.substr(0, end)).c_str();
      at.y += size * line_height;
      text.remove_prefix(end + (text.substr(end).starts_with(' ') ? 1 : 0));
    }
    return at.y;
  }

  void line(const std::string& path, const char* colour, double width,
            const char* dashes = "none") {
    add_element(svg_, "path",
                {{"d", path},
                 {"fill", "none"},
                 {"stroke", colour},
                 {"stroke-width", pixels(width)},
                 {"stroke-dasharray", dashes}});
  }

  void circle(Place at, double radius, const char* colour, const char* fill) {
    add_element(svg_, "circle",
                {{"cx", pixels(at.x)},
                 {"cy", pixels(at.y)},
                 {"r", pixels(radius)},
                 {"stroke", colour},
                 {"stroke-width", "1.5"},
                 {"fill", fill}});
  }

  /// Each is thinner than the one before, so that equal ones do not hide each other.
  void paint_series(std::size_t number, std::span<const SvgChart::Dot> dots, const auto& place_of) {
    const char* colour = chart_colours.at(number % chart_colours.size());
    const double weight = 1 - 1.0 * number / chart_.legend.size();
    std::string path;
    char move = 'M';
    for (const SvgChart::Dot& dot : dots) {
      if (std::isfinite(dot.y))
        path += fmt::format("{}{:.1f} {:.1f}", move, place_of(dot).x, place_of(dot).y);
      move = std::isfinite(dot.y) ? 'L' : 'M';
    }
    if (chart_.has_lines)
      line(path, colour, 1.8 + 1.6 * weight,
           chart_dashes.at(number / chart_colours.size() % chart_dashes.size()));
    for (const SvgChart::Dot& dot : dots) {
      if (!std::isfinite(dot.y)) continue;
      circle(place_of(dot), chart_.has_lines ? 2 + 2.5 * weight : 4.5, colour,
             dot.is_hollow ? "none" : colour);
      if (dot.is_ringed) circle(place_of(dot), 9, colour, "none");
    }
  }

  void paint_legend() {
    constexpr double key_width = 34;
    constexpr double right = chart_width - chart_margin;
    double left = chart_margin;
    double bottom = top_;
    for (std::size_t number = 0; number < chart_.legend.size(); ++number) {
      const std::string& name = chart_.legend[number];
      if (name.empty()) continue;
      const double width = 1.5 * key_width + name.size() * text_size * letter_width;
      if (left + width > right) std::tie(left, top_) = std::pair{chart_margin, bottom};
      std::vector<SvgChart::Dot> key{{left + 24, top_ + 9}};
      if (chart_.has_lines) key.push_back({left + 4, top_ + 9});
      paint_series(number, key, [](const SvgChart::Dot& dot) { return Place{dot.x, dot.y}; });
      bottom = paragraph(name, {left + key_width, top_}, right - left - key_width, "start");
      left += width;
    }
    top_ = bottom + text_size / 2;
  }

  void paint_panels() {
    constexpr double gap = 16;
    const std::size_t columns =
        chart_.panels.size() == 4 ? 2 : std::min<std::size_t>(chart_.panels.size(), 3);
    std::size_t letters = 0;
    for (const auto& [value, text] : y_.ticks) letters = std::max(letters, text.size());
    const double left = chart_margin + gap + letters * text_size * letter_width;
    const double width = (chart_width - 2 * chart_margin - left + gap) / columns - gap;
    for (std::size_t first = 0; first < chart_.panels.size(); first += columns) {
      const auto row =
          std::span{chart_.panels}.subspan(first, std::min(columns, chart_.panels.size() - first));
      double top = top_;
      for (std::size_t at = 0; at < row.size(); ++at)
        top = std::max(top, paragraph(row[at].title, {left + at * (width + gap) + width / 2, top_},
                                      width, "middle"));
      const double height = chart_.panels.size() > columns ? 190 : 320;
      for (std::size_t at = 0; at < row.size(); ++at)
        paint_panel(row[at], {{left + at * (width + gap), top + gap / 2}, width, height}, at == 0);
      top_ += gap / 2;
    }
  }

  void paint_panel(const SvgChart::Panel& panel, Frame frame, bool names_heights) {
    const double left = frame.corner.x;
    const double bottom = frame.corner.y + frame.height;
    const auto across = [&](double value) { return left + frame.width * x_(value); };
    const auto up = [&](double value) { return bottom - frame.height * y_(value); };
    const auto level = [&](double value) {
      return fmt::format("M{:.1f} {:.1f}h{:.1f}", left, up(value), frame.width);
    };
    for (const auto& [value, text] : y_.ticks) {
      line(level(value), "#dddddd", 1);
      if (names_heights) paragraph(text, {left - 8, up(value) - 9}, chart_width, "end");
    }
    for (const auto& [value, text] : x_.ticks) {
      top_ = std::max(top_, paragraph(text, {across(value), bottom + 6},
                                      frame.width / x_.ticks.size(), "middle", 12));
    }
    if (const auto& limit = chart_.y.limit) {
      line(level(limit->value), "#555555", 1.5, "6 4");
      paragraph(limit->label, {left + frame.width, up(limit->value) - 20}, frame.width, "end");
    }
    if (const auto& limit = chart_.x.limit) {
      line(fmt::format("M{:.1f} {:.1f}V{:.1f}", across(limit->value), bottom, frame.corner.y),
           "#555555", 1.5, "6 4");
      paragraph(limit->label, {across(limit->value) - 6, bottom - 22}, frame.width, "end");
    }
    for (std::size_t number = 0; number < panel.series.size(); ++number) {
      paint_series(number, panel.series[number],
                   [&](const SvgChart::Dot& dot) { return Place{across(dot.x), up(dot.y)}; });
    }
  }

  const SvgChart& chart_;
  ChartScale x_;
  ChartScale y_;
  pugi::xml_document document_;
  pugi::xml_node svg_;
  double top_ = 0;  // of what is still empty
};

}  // namespace

std::string svg_of(const SvgChart& chart) { return ChartPainter{chart}.paint(); }

}  // namespace collsim
