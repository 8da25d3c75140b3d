#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace collsim {

/// Panels of lines or dots that share two axes, as a picture for a slide.
struct SvgChart {
  struct Limit {
    double value = 0;
    std::string label;
  };
  struct Axis {
    std::string label;
    std::function<std::string(double)> text;
    std::vector<std::string> names;  // of the values 0, 1, ..., where they are no amounts
    bool from_zero = false;
    std::optional<Limit> limit;
  };
  struct Dot {
    double x = 0;
    double y = 0;  // a NaN breaks the line
    bool is_hollow = false;
    bool is_ringed = false;
  };
  struct Panel {
    std::string title;
    std::vector<std::vector<Dot>> series;  // in the order of the legend
  };

  std::string title;
  std::vector<std::string> legend;
  std::vector<std::string> notes;
  Axis x;
  Axis y;
  bool has_lines = true;
  std::vector<Panel> panels;
};

std::string svg_of(const SvgChart& chart);

}  // namespace collsim
