#pragma once

#include <span>
#include <vector>

#include "tightmc/exercise/course.hpp"

namespace tightmc {

/// The spots, from their logarithms.
std::vector<Real> exponentials(std::span<const Real> logarithms);

/// Chooses what an option's value is regressed on. That decides how close the bounds are, not if they hold.
class Features {
 public:
  /// The right and the market outlive it.
  Features(const ExerciseRight& right, const MarketState& market, bool model_has_state)
      : right_(&right), market_(&market), model_has_state_(model_has_state) {}

  /// Fills a stage's axes and extras from its state.
  void describe(Stage& stage) const;

  /// Of many assets' normals in the step after `before`, the few combinations that move the axes.
  [[nodiscard]] std::vector<Real> project(const Stage& before, const Loadings& loadings,
                                          std::span<const Real> normals) const;

 private:
  using Vector = std::vector<Real>;

  [[nodiscard]] std::vector<Vector> leaders(std::vector<Vector> assets) const;

  const ExerciseRight* right_;
  const MarketState* market_;
  bool model_has_state_;
};

}  // namespace tightmc
