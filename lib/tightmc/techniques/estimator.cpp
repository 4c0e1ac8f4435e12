#include "tightmc/techniques/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/estimate/regression.hpp"
#include "tightmc/graph/analysis.hpp"

namespace tightmc {
namespace {

constexpr double kLeastJudgeableCount = 4;
constexpr double kLeastCountOnBothSides = 40;
constexpr double kRoundingInMeans = 1e-10;
constexpr double kRoundingError = 1e-14;

std::function<Sums(const Sums&)> condenser(std::size_t own,
                                           std::function<Sums(std::span<const Replicates>)> condense) {
  if (!condense) return {};
  return [own, condense = std::move(condense)](const Sums& sums) {
    Sums kept = condense(std::span(sums).subspan(own));
    kept.insert(kept.begin(), sums.begin(), sums.begin() + static_cast<std::ptrdiff_t>(own));
    return kept;
  };
}

// The ratio's error by the delta method, and its bias of order 1 / paths.
Measurement normalise(const Replicates& totals, const Replicates& weights, double confidence) {
  const double weight = mean(weights);
  const double ratio = mean(totals) / weight;
  const Replicates errors = (totals - weights * ratio) * (1 / weight);
  Measurement measurement = measure(errors + ratio, confidence);
  measurement.bias = std::abs(covariance_of_means(errors, weights) / weight);
  return measurement;
}

}  // namespace

Estimator::Estimator(const Integrand& integrand, const Plan& plan, const Sampling& sampling, Budget& budget,
                     const Extend& extend)
    : plan_(&plan),
      sampling_(&sampling),
      budget_(&budget),
      plain_scale_(integrand.scale),
      scale_(integrand.scale),
      ledger_([&] {
        Job job = record(integrand, extend);
        return Ledger(std::move(job), budget, condenser(own_outputs_, extras_.condense));
      }()) {
  if (plan.range.high - plan.range.low < 1e20 * scale_) scale_ = plan.range.high - plan.range.low;
}

Job Estimator::record(const Integrand& integrand, const Extend& extend) {
  const Plan& plan = *plan_;
  Line line(integrand, plan);
  const Real residual = line.residual(plan);
  const Roughness rough = line.roughness(line.value);
  jumps_ = rough == Roughness::jumps;
  smooth_ = rough == Roughness::smooth;
  weighted_ = !line.weight.fixed();
  find_offset_ = line.offset(plan);
  if (extend) extras_ = extend(line, residual);

  const Graph::Recorder recorder(line.graph);
  const Real square = residual * residual;
  const Real weight = line.weight * line.spread;
  std::vector<Real> outputs{residual,
                            square,
                            square * residual,
                            square * square,
                            plan.conditioning ? 0.0 : line.plain_square(plan),
                            weight,
                            weight * weight,
                            line.spread,
                            abs(residual)};
  std::vector<Real> variables{residual};
  for (const Correction& correction : refits() ? plan.corrections : std::vector<Correction>{}) {
    const Control* control = line.find(correction);
    variables.push_back((control != nullptr ? control->value - control->mean().value : 0.0) * line.spread /
                        plan.unit);
    outputs.push_back(variables.back());
    for (const Real other : variables) outputs.push_back(variables.back() * other);
  }
  own_outputs_ = outputs.size();
  outputs.insert(outputs.end(), extras_.outputs.begin(), extras_.outputs.end());
  return line.job(plan, outputs);
}

bool Estimator::refits() const {
  const auto* fit = std::get_if<Fit>(&sampling_->coefficients);
  return fit != nullptr && *fit != Fit::pilot && !plan_->corrections.empty() &&
         plan_->answer == Plan::Answer::sampled;
}

Ladder Estimator::ladder() const {
  // Derivatives are more skewed than the value, and take long enough to set up that more points cost little.
  const std::uint64_t regular = sampling_->wants_derivatives ? 16 : 8;
  const std::uint64_t first = plan_->latin_bits > 0 ? std::uint64_t{1} << plan_->latin_bits
                              : plan_->is_regular() ? regular
                                                    : 32;
  return {plan_->is_regular(), first, point_work(ledger_.job()), static_cast<double>(plan_->paths_a_point())};
}

Sums Estimator::means(std::uint64_t points) {
  if (counts_paths_ && points > ledger_.points())
    budget_->count_paths((points - ledger_.points()) * plan_->paths_a_point());
  return ledger_.means(points);
}

Sums Estimator::extras(std::uint64_t points) {
  Sums all = means(points);
  const Replicates spread = all[kSpread];
  all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(own_outputs_));
  // As with the value, the spread should weigh only each path's distance from the mean.
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = all[i] - (spread + -1.0) * (mean(all[i]) / mean(spread)) + extras_.offsets[i];
  }
  return all;
}

// The residuals after a second regression, on the run's own sums. Folds are runs of replicates. They depend
// on one another through the coefficients, so the error comes from the pooled residuals and never from the
// folds' variances.
Replicates Estimator::refitted(const Sums& means, double count, Fit fit,
                               std::vector<double>& coefficients) const {
  const std::size_t variables = plan_->corrections.size() + 1;
  std::vector<CrossSums> folds(sampling_->folds, CrossSums(variables));
  CrossSums whole(variables);
  std::vector<CrossSums> replicates(kReplicates, whole);
  for (std::size_t replicate = 0; replicate < kReplicates; ++replicate) {
    CrossSums& sums = replicates[replicate];
    sums.count = count / kReplicates;
    std::size_t output = kPowers;
    for (std::size_t a = 0; a < variables; ++a) {
      sums.sums[a] = means[output++][replicate] * sums.count;
      for (std::size_t b = 0; b <= a; ++b)
        sums.products[a * variables + b] = means[output++][replicate] * sums.count;
      if (a == 0) output = kControls;
    }
    folds[replicate % folds.size()].merge(sums);
    whole.merge(sums);
  }
  coefficients = regress(whole).coefficients;
  const auto by_fold = fit == Fit::cross_fit ? cross_fit(folds) : std::vector(folds.size(), coefficients);
  Replicates residuals{};
  for (std::size_t i = 0; i < kReplicates; ++i)
    residuals[i] = replicates[i].controlled_mean(by_fold[i % folds.size()]);
  return residuals;
}

Measurement Estimator::sampled(const Sums& means, const Shape& shape) {
  const double confidence = sampling_->confidence;
  const double origin = plan_->centre + offset().value;
  const auto in_full = [&](const Replicates& residuals) { return residuals * plan_->unit + origin; };
  if (sampling_->self_normalised) return normalise(in_full(means[kPowers]), means[kWeight], confidence);
  Measurement measurement = plan_->is_regular() ? tightmc::measure(means[kPowers], confidence)
                                                : tightmc::measure(shape, confidence);
  if (refits()) {
    const Fit fit = std::get<Fit>(sampling_->coefficients);
    std::vector<double> coefficients;
    measurement = tightmc::measure(refitted(means, shape.count, fit, coefficients), confidence);
    // A cross-fit has no bias, so its distance from the same-sample estimate measures that one's.
    measurement.bias =
        std::abs(measurement.value - mean(refitted(means, shape.count, Fit::cross_fit, coefficients)));
  }
  const double unit = plan_->unit;
  return {origin + unit * measurement.value, unit * measurement.std_error, unit * measurement.margin,
          unit * measurement.bias};
}

// A sample says nothing of a region that none of its paths fell in, and one with a chance up to ln(1 / alpha)
// / paths may have been missed. That matters when few paths differ from the rest, and wherever a jump can
// fall between points.
void Estimator::allow_for_unseen(const Shape& shape, double mean_size, Measurement& measurement) const {
  const double missed = -std::log(1 - sampling_->confidence) / shape.count;
  const bool flat = measurement.std_error <= kRoundingError * std::abs(measurement.value);
  if (flat && smooth_ && measurement.value != 0) return;
  if (plan_->is_regular())
    measurement.margin *= 1 + 3 / std::max(shape.effective_count(), kLeastJudgeableCount);
  // Rounding noise is spread over every path, and shows nothing.
  const bool few_carry_variance = flat || shape.effective_count() < kLeastJudgeableCount;
  // A heavy tail is not a rare event: there, plenty of paths lie on each side of the mean.
  const double both_sides = mean_size - std::abs(shape.mean);
  const bool is_one_sided = shape.count * both_sides * both_sides <= kLeastCountOnBothSides * shape.second;
  // Nor is the small remainder of a conditioned value, which every path has a share in.
  const bool is_remainder = plan_->conditioning && measurement.std_error < 0.01 * std::abs(measurement.value);
  if (few_carry_variance && (flat || (is_one_sided && !is_remainder))) {
    const double unseen = missed * std::max(scale_, std::abs(measurement.value));
    measurement.margin += unseen;
    measurement.judgeable = std::abs(measurement.value) > 10 * unseen;
    if (flat) measurement.std_error = scale_ / shape.count;
  } else if (few_carry_variance || jumps_) {
    const double largest = shape.second > 0 ? plan_->unit * std::sqrt(shape.fourth / shape.second) : 0;
    measurement.allow_for_jump(jumps_ ? 2 * std::max(largest, std::abs(measurement.value)) : largest,
                               shape.count, sampling_->confidence);
  }
}

Measurement Estimator::measure(std::uint64_t points) {
  if (plan_->answer == Plan::Answer::negligible) return {};
  const Sums sums = means(points);
  if (plan_->answer == Plan::Answer::certain) return {.value = plan_->range.low};
  const auto count = static_cast<double>(points * kReplicates);
  const auto total = [&](std::size_t output) { return mean(sums[output]) * count; };
  const Shape shape = Shape::from_powers(count, {total(0), total(1), total(2), total(3)});
  Measurement measurement = sampled(sums, shape);
  if (plan_->answer == Plan::Answer::sampled) {
    allow_for_unseen(shape, mean(sums[kSize]), measurement);
    measurement.margin = std::max(measurement.margin, kRoundingError * std::abs(measurement.value));
  }
  // An error in the controls' means that is mere rounding widens the interval, but is no bias to report.
  const bool is_rounding = offset().error < kRoundingInMeans * std::abs(measurement.value);
  (is_rounding ? measurement.margin : measurement.bias) += offset().error;
  if (!is_rounding) measurement.sure_bias = offset().error;
  return measurement;
}

Outcome Estimator::run(const std::function<Measurement(std::uint64_t)>& measure, double bias_share,
                       std::uint64_t points_run) {
  const Goal& goal = sampling_->goal;
  if (plan_->answer == Plan::Answer::sampled)
    return converge(measure, goal, points_run > 0 ? ladder().from(points_run) : ladder(), *budget_,
                    bias_share);
  const Measurement only = measure(1);
  const bool biased = goal.has_tolerance() && only.bias - offset().error > goal.half_width(only.value);
  return {only, 1, biased ? Outcome::End::biased : Outcome::End::met};
}

Summary Estimator::summarise(const Outcome& outcome) {
  const Plan& plan = *plan_;
  const Measurement& measurement = outcome.measurement;
  Summary summary{.estimate = measurement.estimate(), .controls = plan.controls};
  if (plan.answer != Plan::Answer::sampled) {
    summary.exact = plan.answer != Plan::Answer::negligible && measurement.bias <= offset().error;
  } else {
    add_diagnostics(outcome, summary);
    if (!measurement.judgeable) summary.note = "too few paths differed from the rest to judge the error";
  }
  Interval& interval = summary.estimate.confidence_interval;
  const double negligible = kNegligible * plain_scale_;
  const bool vanishes =
      plan.answer != Plan::Answer::certain && std::max(-interval.low, interval.high) < negligible;
  if (vanishes) {
    interval = {-negligible, negligible};
  } else if (summary.note.empty() && outcome.end != Outcome::End::met) {
    summary.note = outcome.end == Outcome::End::biased ? "the bias is larger than the tolerance"
                                                       : budget_->limit_reached();
  }
  if (!summary.note.empty()) summary.status = Status::tolerance_not_met;
  if (plan.answer != Plan::Answer::certain) {
    interval.low = std::min(std::max(interval.low, plan.range.low), measurement.value);
    if (vanishes && plan.range.high <= 0) interval.high = 0;
  }
  return summary;
}

void Estimator::add_diagnostics(const Outcome& outcome, Summary& summary) {
  const Plan& plan = *plan_;
  const Sums sums = means(outcome.points);
  const auto count = static_cast<double>(outcome.points * kReplicates);
  const double weight = mean(sums[kWeight]);
  if (weighted_ && weight > 0)
    summary.effective_sample_size = count * weight / mean(sums[kWeightSquare]) * weight;
  const double shift = (outcome.measurement.value - plan.typical) / plan.unit;
  const double square =
      plan.plain_square.value_or(mean(sums[kPlainSquare])) / (sampling_->self_normalised ? weight : 1);
  const double error = outcome.measurement.std_error / plan.unit;
  const double factor = (square - shift * shift) / error / error / static_cast<double>(budget_->paths());
  summary.exact = error == 0;
  if (std::isfinite(factor) && factor > 0) summary.variance_reduction_factor = factor;
  if (!refits()) return;
  std::vector<double> further;
  static_cast<void>(refitted(sums, count, Fit::same_sample, further));
  auto next = further.begin();
  for (ControlReport& control : summary.controls)
    control.coefficient += control.dropped.empty() ? *next++ : 0;
}

}  // namespace tightmc
