#include "tightmc/engine/wanted.hpp"

#include <algorithm>
#include <cmath>

#include "tightmc/errors.hpp"

namespace tightmc {
namespace {

constexpr double kDefaultGreekTolerance = 0.025;
constexpr double kLeastGreekTolerance = 0.04;

// Shares of the price, by which an error in a Greek moves it over the inputs' scales.
constexpr double kNearZero = 2e-4;
constexpr double kTooSmallToPursue = 3e-3;

// The first-order Greeks that a Greek is made from.
std::pair<Greek, std::optional<Greek>> ingredients(Greek greek) {
  if (greek == Greek::gamma) return {Greek::delta, Greek::delta};
  if (greek == Greek::vanna) return {Greek::vega, Greek::delta};
  if (greek == Greek::volga) return {Greek::vega, Greek::vega};
  return {greek, std::nullopt};
}

std::optional<double> tolerance_on(Greek greek, const std::map<Greek, double>& tolerances) {
  const auto found = tolerances.find(tolerances.contains(greek) ? greek : Greek::all);
  return found == tolerances.end() ? std::nullopt : std::optional(found->second);
}

bool names(const Request& request, Greek greek) {
  return std::ranges::count(request.greeks, greek) > 0 || request.method.greek_tolerance.contains(greek) ||
         request.method.greek_relative_tolerance.contains(greek);
}

}  // namespace

double Wanted::size(double price) const {
  return std::abs(price) / (first->scale * (second != nullptr ? second->scale : 1));
}

Goal Wanted::default_goal(double price) const {
  return {.tolerance = kNearZero * size(price), .relative_tolerance = kDefaultGreekTolerance};
}

// A second derivative moves the price by half of itself.
Goal Wanted::least_goal(double price) const {
  return {.tolerance = (second != nullptr ? 2 : 1) * kTooSmallToPursue * size(price),
          .relative_tolerance = kLeastGreekTolerance};
}

bool asks_for_greeks(const Request& request) {
  const Method& method = request.method;
  return !request.greeks.empty() || !method.greek_tolerance.empty() ||
         !method.greek_relative_tolerance.empty();
}

bool asks_for(Greek greek, const Request& request) {
  return names(request, greek) || names(request, Greek::all);
}

std::vector<Wanted> wanted_greeks(const Request& request, const std::vector<Bump>& bumps) {
  const Method& method = request.method;
  for (const auto* tolerances : {&method.greek_tolerance, &method.greek_relative_tolerance}) {
    for (const auto& [greek, tolerance] : *tolerances)
      check_positive("method's tolerance on " + greek_name(greek), tolerance);
  }
  std::vector<Wanted> all;
  for (int index = 0; index < static_cast<int>(Greek::all); ++index) {
    const auto greek = static_cast<Greek>(index);
    if (!asks_for(greek, request)) continue;
    const auto [first, second] = ingredients(greek);
    const Goal goal{tolerance_on(greek, method.greek_tolerance),
                    tolerance_on(greek, method.greek_relative_tolerance)};
    const std::size_t before = all.size();
    for (const Bump& bump : bumps) {
      if (bump.label.greek != first) continue;
      Wanted& wanted = all.emplace_back(Wanted{bump.label, &bump, nullptr, goal});
      wanted.label.greek = greek;
      for (const Bump& other : bumps) {
        if (other.label.greek == second && other.label.asset == bump.label.asset) wanted.second = &other;
      }
    }
    if (all.size() == before && names(request, greek)) {
      throw InputError("greeks has " + greek_name(greek) + ", which this market and model have no input for");
    }
  }
  return all;
}

std::string greek_name(Greek greek) { return std::string(kGreekNames.at(static_cast<std::size_t>(greek))); }

std::vector<std::pair<double, double>> stencil(int order, int side) {
  if (side == 0)
    return order == 1 ? std::vector<std::pair<double, double>>{{1, 0.5}, {-1, -0.5}}
                      : std::vector<std::pair<double, double>>{{1, 1}, {0, -2}, {-1, 1}};
  if (order == 1) return {{0, -1.5 * side}, {side, 2 * side}, {2 * side, -0.5 * side}};
  return {{0, 2}, {side, -5}, {2 * side, 4}, {3 * side, -1}};
}

}  // namespace tightmc
