#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "configs/document/document.hpp"
#include "configs/values/field.hpp"
#include "sim/studies/calibrate/calibration.hpp"

namespace collsim {

/// The knobs of `library: nccl`, and the keys that each scales.
class LibraryKnobs {
 public:
  /// The figures start from the document's own, or else from the presets for its cluster.
  LibraryKnobs(const Document& document, const Cluster& cluster);

  /// Those with at least one figure on this hardware.
  [[nodiscard]] const std::vector<Knob>& knobs() const { return knobs_; }

  /// With the absolute value of each figure that a factor other than 1 scales.
  [[nodiscard]] Document applied(Document document, std::span<const double> factors) const;

 private:
  struct Figure {
    std::string key;  // below `library`
    double number = 0;
    std::string unit;
    double beside = 0;  // a part that the knobs scale too, but that another key holds
    double least = 0;
    double most = std::numeric_limits<double>::max();
    Location where;
    std::vector<std::size_t> knobs;
  };

  static Figure read_figure(const Field& field, Duration cables);

  std::vector<Knob> knobs_;
  std::vector<Figure> figures_;
};

}  // namespace collsim
