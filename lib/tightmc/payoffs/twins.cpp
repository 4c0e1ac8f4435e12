#include "tightmc/payoffs/twins.hpp"

#include <cmath>

namespace tightmc {

Twins& Twins::add(std::string name, Real amount, std::function<Exact()> mean, bool identical) {
  const auto discounted = [mean = std::move(mean), discount = discount_] {
    const Exact exact = mean();
    return Exact{exact.value * discount, exact.error * discount};
  };
  controls_.push_back(
      {std::move(name), amount * discount_, discounted, identical && !path_->has_dividends()});
  return *this;
}

Twins& Twins::option(std::string name, Right right, const Geometric& underlying, const Geometric& strike,
                     bool identical) {
  const std::optional<Law> law = path_->law();
  if (!law) return *this;
  const bool call = right == Right::call;
  const auto mean = [law = *law, receive = path_->log_sum(call ? underlying : strike),
                     give = path_->log_sum(call ? strike : underlying)] {
    return exchange_value(law, receive, give);
  };
  const Real level = exp(path_->logarithm(underlying));
  return add(std::move(name), exercise(right, level, exp(path_->logarithm(strike))), mean, identical);
}

Twins& Twins::digital(std::string name, const Geometric& amount, const Geometric& gate, bool identical) {
  const std::optional<Law> law = path_->law();
  if (!law) return *this;
  const auto mean = [law = *law, paid = path_->log_sum(amount), open = path_->log_sum(gate)] {
    return digital_value(law, paid, open);
  };
  const Real paid = exp(path_->logarithm(amount));
  return add(std::move(name), select(path_->logarithm(gate) > 0.0, paid, 0.0), mean, identical);
}

Twins& Twins::gated_average(std::string name, const std::vector<LogSum::Term>& weights, double strike,
                            const Geometric& gate) {
  constexpr std::size_t kGroups = 6;
  const std::optional<Law> law = path_->law();
  if (!law || weights.size() < 2) return *this;
  const std::size_t groups = std::min(kGroups, weights.size());
  std::vector<LogSum> parts;
  Real sum = -strike;
  for (std::size_t group = 0; group < groups; ++group) {
    Geometric part{0,
                   {weights.begin() + static_cast<std::ptrdiff_t>(group * weights.size() / groups),
                    weights.begin() + static_cast<std::ptrdiff_t>((group + 1) * weights.size() / groups)}};
    for (const LogSum::Term& term : part.powers) part.factor += term.weight;
    for (LogSum::Term& term : part.powers) term.weight /= part.factor;
    parts.push_back(path_->log_sum(part));
    sum += exp(path_->logarithm(part));
  }
  const auto mean = [law = *law, parts, strike, open = path_->log_sum(gate)] {
    const Exact paid = digital_value(law, {std::log(strike), {}}, open);
    Exact total{-paid.value, paid.error};
    for (const LogSum& part : parts) {
      const Exact received = digital_value(law, part, open);
      total = {total.value + received.value, total.error + received.error};
    }
    return total;
  };
  add(std::move(name), select(path_->logarithm(gate) > 0.0, sum, 0.0), mean, false);
  if (std::holds_alternative<Heston>(*law))
    controls_.back().work = kWorkOfATransformDate * static_cast<double>((groups + 1) * weights.size());
  return *this;
}

Twins& Twins::forwards(std::string name, const std::vector<LogSum::Term>& weights, double constant,
                       bool identical) {
  Real sum = constant;
  Exact mean{constant, 0};
  for (const auto& [time, weight] : weights) {
    const double forward = path_->forward(time);
    sum += (path_->has_dividends() ? exp(path_->log_ratio(time)) * forward : path_->spot(time)) * weight;
    mean.value += forward * weight;
  }
  return add(
      std::move(name), sum, [mean] { return mean; }, identical);
}

Twins& Twins::average(std::string name, const Geometric& average) {
  const std::optional<Law> law = path_->law();
  if (!law) return *this;
  const auto mean = [law = *law, sum = path_->log_sum(average)] { return mean_of_exp(law, sum); };
  return add(std::move(name), exp(path_->logarithm(average)), mean, false);
}

Twins& Twins::other(std::string name, Real amount, double present_value, bool identical) {
  const Exact mean{present_value / discount_, 1e-11 * std::abs(present_value)};
  return add(
      std::move(name), amount, [mean] { return mean; }, identical);
}

Control final_spot(const Path& path, double expiry, double payment, double units) {
  return Twins(path, payment).forwards("spot", {{expiry, units}}).all().front();
}

}  // namespace tightmc
