#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tightmc/engine/request.hpp"
#include "tightmc/paths/path_generator.hpp"
#include "tightmc/payoffs/payoff.hpp"
#include "tightmc/techniques/integrand.hpp"

namespace tightmc {

/// A checked request in plain numbers, on a time grid. Greeks and scenarios price copies whose market or
/// model has moved.
class Problem {
 public:
  /// Throws InputError.
  explicit Problem(const Request& request);
  Problem(MarketState state, PathGenerator::Pointer generator, std::shared_ptr<const Payoff> payoff,
          std::optional<double> steps_per_year);

  /// The discounted payoff as a function of normals.
  [[nodiscard]] Integrand integrand() const;

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] std::size_t steps() const { return simulated().steps(); }
  [[nodiscard]] bool has_infinite_variance() const { return tail_ == Tail::infinite; }

  /// The same on other grids and the same normals, whose difference shows this grid's bias.
  struct Probe;
  /// Nothing if the grid has no bias.
  [[nodiscard]] std::optional<Probe> probe() const;

  /// Cuts the steps enough to divide the bias by about `by`. False if the grid is fixed or as fine as it may
  /// be.
  bool refine(double by);
  [[nodiscard]] bool can_refine() const;

  MarketState market;
  PathGenerator::Pointer model;

 private:
  enum class Tail { tame, bounded_form, infinite };

  [[nodiscard]] const Timeline& simulated() const { return coarser_ ? *coarser_ : timeline_; }
  [[nodiscard]] double order() const;
  [[nodiscard]] bool has_mild_dividends() const;
  [[nodiscard]] std::vector<Driver> drivers(const Grid& grid) const;
  void divide(double steps_per_year);
  void judge_tail();
  [[nodiscard]] Sample sample(const Grid& grid, std::span<const Real> normals, std::size_t noise,
                              bool want_controls) const;

  std::shared_ptr<const Payoff> payoff_;
  Observations observations_;
  Timeline timeline_;
  std::optional<Timeline> coarser_;  // To simulate on, if not the timeline that the normals are drawn for.
  bool is_discretised_ = false;
  bool is_fixed_ = false;
  Tail tail_ = Tail::tame;
};

struct Problem::Probe {
  /// Stands in for the problem itself where its dates are too close to coarsen: it reads them in groups.
  std::optional<Problem> reference;
  Problem other;
  bool shares_means;  ///< Whether controls have the same means on both grids.
  double factor;      ///< From the difference to the bias.
};

}  // namespace tightmc
