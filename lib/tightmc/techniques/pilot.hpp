#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tightmc/estimate/budget.hpp"
#include "tightmc/techniques/line.hpp"

namespace tightmc {

/// A small run on draws of its own, with every path kept, from which a plan's numbers are fitted.
class Pilot {
 public:
  using Column = std::span<const double>;

  /// Only this many leading coordinates are kept. A bridge puts nearly all that matters in them.
  static constexpr std::size_t kCoordinates = 24;

  Pilot(const Integrand& integrand, const Plan& plan, std::uint64_t points, bool want_controls,
        Budget& budget);

  [[nodiscard]] std::size_t paths() const { return paths_; }
  [[nodiscard]] Column values() const { return column(0); }
  [[nodiscard]] Column spreads() const { return column(1); }
  [[nodiscard]] Column first_uniforms() const { return column(3); }
  [[nodiscard]] Column control(const Control& control) const {
    return column(kFixedColumns + (&control - controls().data()));
  }
  [[nodiscard]] std::size_t coordinates() const { return coordinates_; }
  [[nodiscard]] Column coordinate(std::size_t index) const {
    return column(kFixedColumns + controls().size() + index);
  }
  [[nodiscard]] Column responsibility(std::size_t component) const {
    return coordinate(coordinates_ + component);
  }
  /// The coordinates that are not kept, times a component's shift of them.
  [[nodiscard]] Column rest(std::size_t component) const {
    return responsibility(line_.responsibilities.size() + component);
  }

  [[nodiscard]] const std::vector<Control>& controls() const { return line_.controls; }
  [[nodiscard]] Roughness roughness() const { return line_.roughness(line_.value); }
  [[nodiscard]] Roughness roughness(const Control& control) const { return line_.roughness(control.value); }

  /// The weighted mean of a column.
  [[nodiscard]] double mean(Column column) const;
  /// The size of each path's weighted value.
  [[nodiscard]] std::vector<double> sizes() const;
  [[nodiscard]] std::size_t paying_paths() const;
  /// The share of the paths that carry the value, in effect.
  [[nodiscard]] double effective_share() const;
  /// Each path's value less the plan's corrections.
  [[nodiscard]] std::vector<double> residuals(const Plan& plan) const;
  /// The spread of a column's mean between replicates, as a standard deviation for one path.
  [[nodiscard]] double deviation(Column column) const;
  /// The mean of the line's plain square, in the given unit.
  [[nodiscard]] double plain_square(double unit) const;
  /// The work of one path under a plan that differs from the pilot's in its corrections alone.
  [[nodiscard]] double path_work(const Plan& plan);

 private:
  static constexpr std::size_t kFixedColumns = 4;

  [[nodiscard]] Column column(std::size_t index) const { return {table_.data() + index * paths_, paths_}; }

  Line line_;
  std::size_t paths_;
  std::size_t coordinates_;
  double unit_;
  std::vector<double> table_;
};

/// (sum of weights)^2 / (sum of squares): how many equal weights would do as well.
double effective_size(std::span<const double> weights);

}  // namespace tightmc
