#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tightmc/engine/pricing.hpp"
#include "tightmc/engine/result.hpp"
#include "tightmc/engine/slopes.hpp"
#include "tightmc/engine/wanted.hpp"

namespace tightmc {

/// A price and its Greeks under one plan, on common draws.
///
/// First derivatives come from the adjoint, in the price's own pass. Second derivatives are differences of
/// those. Where the value jumps, both are differences of prices. A difference's bias is measured against a
/// step twice as long.
class Greeks {
 public:
  /// Throws InputError for a Greek that the problem does not have. The plan, the sampling and the budget
  /// outlive it.
  Greeks(const Request& request, GreekMethod method, const Problem& problem, const Integrand& integrand,
         const Plan& plan, const Sampling& sampling, Budget& budget);
  ~Greeks();
  Greeks(const Greeks&) = delete;
  Greeks& operator=(const Greeks&) = delete;

  Pricing& pricing();

  struct Findings {
    std::map<Greek, std::vector<Sensitivity>> greeks;
    bool met = true;               ///< Every tolerance that the request set on a Greek.
    bool grid_too_coarse = false;  ///< For some Greek's tolerance, set or default.
  };

  /// From the price's own points on, as far as each Greek needs.
  Findings find(const Outcome& price);

 private:
  using Moves = std::vector<std::pair<const Bump*, double>>;
  struct Site;
  // A linear combination of prices, and of slopes by `slope`, in moved markets.
  struct Part {
    Moves moves;
    const Bump* slope;
    double weight;
  };
  using Formula = std::vector<Part>;
  // A Greek at one size of step.
  struct Attempt {
    Wanted wanted;
    Formula formula;
    Formula longer;
  };

  void choose(const Request& request);
  Site& site(const Moves& moves, bool with_slopes);
  [[nodiscard]] std::pair<double, int> step_and_side(const Bump& bump, double step) const;
  std::pair<Formula, Formula> formulas(const Wanted& wanted, double shrink);
  Replicates evaluate(const Formula& formula, std::uint64_t points, Pricing::Arm arm = Pricing::Arm::own);
  double jump_size(const Formula& formula, double price);
  double numerical_error(const Wanted& wanted, const Formula& formula, double value, double size);
  Measurement measure(const Attempt& attempt, const Measurement& price, std::uint64_t points);
  Ladder ladder(const Attempt& attempt, std::uint64_t price_points);
  Outcome pursue(const Attempt& attempt, const Outcome& price);
  Outcome settle(const Wanted& wanted, const Outcome& price, Findings& findings);

  const Method* method_;
  Problem problem_;
  const Plan* plan_;
  const Sampling* sampling_;
  Budget* budget_;
  std::uint64_t price_points_ = 0;
  double step_bias_ = 0;  // The steps' part of the last measurement's sure bias.
  std::vector<Bump> bumps_;
  std::vector<Wanted> wanted_;
  std::vector<const Bump*> first_order_;   // The slopes of the unmoved site.
  std::vector<const Bump*> second_order_;  // The slopes of the others.
  std::map<std::pair<Moves, bool>, std::unique_ptr<Site>> sites_;
};

}  // namespace tightmc
