#include "tightmc/studies/audit.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "tightmc/estimate/measurement.hpp"

namespace tightmc {
namespace {

constexpr double kVarianceSlack = 1.1;  // A claimed variance may be this far out, however many runs show it.
constexpr double kLeastRunsWithHits = 10;
constexpr double kLastDigits = 1e-13;  // Relative: a difference this small is rounding.

template <class Measure>
double average_of(std::span<const SeededRun> runs, const Measure& measure) {
  double total = 0;
  for (const SeededRun& run : runs) total += measure(run);
  return total / static_cast<double>(runs.size());
}

// The variance between runs. Heavy tails make it less sure, so its own error comes from their kurtosis.
struct Scatter {
  explicit Scatter(std::span<const SeededRun> runs) {
    std::vector<double> values;
    for (const SeededRun& run : runs) values.push_back(run.estimate.value);
    const Shape shape = shape_of(values);
    mean = shape.mean;
    if (std::sqrt(shape.second) <= kLastDigits * std::abs(mean)) return;
    effective_runs = shape.effective_count();
    variance = shape.second * shape.count / (shape.count - 1);
    const double excess_kurtosis = shape.fourth / shape.second / shape.second - 3;
    relative_variance = 2 / (shape.count - 1) + std::max(0.0, excess_kurtosis) / shape.count;
  }

  double mean = 0;
  double effective_runs = 0;  // That carry the variance.
  double variance = 0;
  double relative_variance = 0;  // Of that variance.
};

// Where an estimated variance over the true one lies but for the chance `outside`, by Satterthwaite.
Interval variance_ratios(double relative_variance, double outside) {
  const double freedom = 2 / relative_variance;
  const boost::math::chi_squared law(freedom);
  return {quantile(law, outside / 2) / freedom, quantile(complement(law, outside / 2)) / freedom};
}

// The plain variance that the runs claimed, over the variance that they claimed for themselves.
std::optional<double> pooled_claim(std::span<const SeededRun> runs) {
  double plain = 0;
  double own = 0;
  for (const SeededRun& run : runs) {
    if (!run.claimed_factor) continue;
    const double variance = run.estimate.std_error * run.estimate.std_error * run.paths;
    plain += *run.claimed_factor * variance;
    own += variance;
  }
  return own > 0 ? std::optional(plain / own) : std::nullopt;
}

void judge_variance(const Scatter& scatter, const Estimate& plain, double confidence, Audit& found) {
  if (scatter.variance == 0) return;
  found.efficiency = 1 / (found.rmse * found.rmse * found.seconds);
  if (plain.value > 0) {
    const double factor = plain.value / found.paths / scatter.variance;
    const double noise = scatter.relative_variance + std::pow(plain.std_error / plain.value, 2);
    const Interval likely = variance_ratios(noise, 1 - confidence);
    const Interval possible = variance_ratios(noise, kFalseAlarmChance);
    const Interval allowed{factor * possible.low / kVarianceSlack, factor * possible.high * kVarianceSlack};
    found.factor = factor;
    found.factor_interval = {factor * likely.low, factor * likely.high};
    if (found.claimed_factor && !allowed.contains(*found.claimed_factor))
      found.contradicted.push_back(Claim::factor);
  }
  const double most = kVarianceSlack * variance_ratios(scatter.relative_variance, kFalseAlarmChance).high;
  if (found.spread > std::sqrt(most) * found.claimed_std_error)
    found.contradicted.push_back(Claim::std_error);
}

// An interval counts against the engine only if it misses all of the reference's own.
void judge_coverage(std::span<const SeededRun> runs, const Estimate& reference, double confidence,
                    Audit& found) {
  const auto reaches = [&](double slack) {
    slack += kLastDigits * std::abs(reference.value);
    return [&reference, slack](const SeededRun& run) {
      const Interval& interval = run.estimate.confidence_interval;
      return Interval{interval.low - slack, interval.high + slack}.contains(reference.value);
    };
  };
  found.coverage = average_of(runs, reaches(0));
  const auto hits =
      std::count_if(runs.begin(), runs.end(), reaches(reference.confidence_interval.half_width()));
  const boost::math::binomial law(static_cast<double>(runs.size()), confidence);
  if (cdf(law, static_cast<double>(hits)) < kFalseAlarmChance) found.contradicted.push_back(Claim::coverage);
}

// Runs that missed a rare event agree with one another, so their own errors count where those are the larger.
void judge_bias(std::span<const SeededRun> runs, const Estimate& reference, Audit& found) {
  const auto count = static_cast<double>(runs.size());
  found.bias = found.mean - reference.value;
  found.bias_std_error =
      std::hypot(std::max(found.spread, found.claimed_std_error) / std::sqrt(count), reference.std_error);
  found.claimed_bias =
      average_of(runs, [](const SeededRun& run) { return run.estimate.bias; }) + reference.bias;
  const double admitted = found.claimed_bias + kLastDigits * std::abs(reference.value);
  // The reference's error has the freedom of its replicates.
  const boost::math::students_t law(std::min<double>(count, kReplicates) - 1);
  if (std::abs(found.bias) >
      admitted + quantile(complement(law, kFalseAlarmChance / 2)) * found.bias_std_error)
    found.contradicted.push_back(Claim::bias);
}

}  // namespace

Audit audit(std::span<const SeededRun> runs, const Truth& truth, double confidence) {
  const Scatter scatter(runs);
  const auto own_variance = [](const SeededRun& run) { return std::pow(run.estimate.std_error, 2); };
  const auto square_error = [&](const SeededRun& run) {
    return std::pow(run.estimate.value - truth.reference.value, 2);
  };
  Audit found{.mean = scatter.mean,
              .spread = std::sqrt(scatter.variance),
              .claimed_std_error = std::sqrt(average_of(runs, own_variance)),
              .rmse = std::sqrt(average_of(runs, square_error)),
              .paths = average_of(runs, [](const SeededRun& run) { return run.paths; }),
              .seconds = average_of(runs, [](const SeededRun& run) { return run.seconds; }),
              .claimed_factor = pooled_claim(runs)};
  // A handful of rare hits among all the runs says next to nothing of their variance.
  const bool hits_are_rare = average_of(runs, [](const SeededRun& run) { return run.is_ok; }) < 0.5;
  if (!hits_are_rare || scatter.effective_runs >= kLeastRunsWithHits)
    judge_variance(scatter, truth.plain_variance, confidence, found);
  judge_coverage(runs, truth.reference, confidence, found);
  judge_bias(runs, truth.reference, found);
  return found;
}

Estimate variance_a_path(std::span<const SeededRun> runs) {
  const Scatter scatter(runs);
  const double variance = scatter.variance * average_of(runs, [](const SeededRun& run) { return run.paths; });
  return {variance, variance * std::sqrt(scatter.relative_variance)};
}

}  // namespace tightmc
