#pragma once

#include <functional>
#include <string>
#include <vector>

namespace collsim {

/// Lines or dots on two axes, as a picture for a slide.
struct SvgChart {
  struct Axis {
    std::string label;
    std::function<std::string(double)> text;
    std::vector<std::string> names;  // of the values 0, 1, ..., where they are no amounts
  };
  struct Series {
    std::string name;
    std::vector<std::pair<double, double>> points;  // a NaN breaks the line
    bool is_line = true;
    bool is_ringed = false;
  };

  std::string title;
  std::vector<std::string> notes;  // under the legend
  Axis x;
  Axis y;
  std::vector<Series> series;
};

std::string svg_of(const SvgChart& chart);

}  // namespace collsim
