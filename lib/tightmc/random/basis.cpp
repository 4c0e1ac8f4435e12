#include "tightmc/random/basis.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace tightmc {
namespace {

// Finer detail is left to the bridge, so that a path costs O(steps) however many it has.
constexpr std::size_t kMostComponents = 64;

// Long runs of loose normals are each of little weight, and go after every motion's.
constexpr std::size_t kMostEarlyLooseNormals = 4;

}  // namespace

Basis::Basis(std::vector<Driver> drivers, Kind kind, bool first_apart) {
  std::vector<std::tuple<bool, std::size_t, bool, std::size_t>> order;
  for (Driver& driver : drivers) {
    if (driver.size == 0) continue;
    const bool late = driver.variances.empty() && driver.size > kMostEarlyLooseNormals;
    for (std::size_t rank = 0; rank < driver.size; ++rank)
      order.emplace_back(late, rank, !driver.linear, motions_.size());
    Motion& motion = motions_.emplace_back(Motion{.driver = std::move(driver)});
    if (kind != Kind::sequential) motion.splits = bridge(motion.driver.variances, first_apart);
    if (kind == Kind::pca && !motion.splits.empty()) find_components(motion);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [late, rank, other, motion] : order) {
    motions_[motion].coordinates.push_back(is_linear_.size());
    is_linear_.push_back(!other);
  }
}

// Breadth first, so that coarse detail comes before fine. Each run is cut as near the middle of its variance
// as it can be.
std::vector<Basis::Split> Basis::bridge(std::span<const double> variances, bool first_apart) {
  if (variances.size() < 2) return {};
  const double floor = 1e-12 * std::accumulate(variances.begin(), variances.end(), 0.0) + 1e-300;
  std::vector<double> accrued{0};
  for (const double variance : variances) accrued.push_back(accrued.back() + std::max(variance, floor));
  std::vector<Split> splits;
  std::vector<std::pair<std::size_t, std::size_t>> runs{{0, variances.size()}};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto [begin, end] = runs[run];
    if (end - begin < 2) continue;
    const double half = (accrued[begin] + accrued[end]) / 2;
    auto cut = static_cast<std::size_t>(std::lower_bound(&accrued[begin + 1], &accrued[end - 1], half) -
                                        accrued.data());
    if (cut > begin + 1 && half - accrued[cut - 1] < accrued[cut] - half) --cut;
    if (first_apart && run == 0) cut = 1;
    const double whole = accrued[end] - accrued[begin];
    splits.push_back({begin, cut, std::sqrt((accrued[cut] - accrued[begin]) / whole),
                      std::sqrt((accrued[end] - accrued[cut]) / whole)});
    runs.emplace_back(begin, cut);
    runs.emplace_back(cut, end);
  }
  return splits;
}

void Basis::find_components(Motion& motion) {
  const std::size_t size = motion.driver.size;
  const std::size_t components = std::min(size, kMostComponents);
  Eigen::MatrixXd paths(size, components);
  std::vector<Real> steps(size);
  for (Eigen::Index column = 0; column < paths.cols(); ++column) {
    std::vector<Real> unit(size);
    unit[column] = 1;
    fill(motion, unit, steps);
    double level = 0;
    for (Eigen::Index step = 0; step < paths.rows(); ++step) {
      paths(step, column) = level += std::sqrt(motion.driver.variances[step]) * steps[step].value();
    }
  }
  Eigen::MatrixXd rotation =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(paths.transpose().lazyProduct(paths))
          .eigenvectors()
          .rowwise()
          .reverse();
  if (rotation(0, 0) < 0) rotation = -rotation;
  motion.components = components;
  motion.rotation.assign(rotation.data(), rotation.data() + rotation.size());
}

void Basis::fill(const Motion& motion, std::span<const Real> ranked, std::span<Real> steps) {
  if (motion.splits.empty()) {
    std::copy(ranked.begin(), ranked.end(), steps.begin());
    return;
  }
  const auto bridge_normal = [&](std::size_t rank) {
    if (rank >= motion.components) return ranked[rank];
    Real sum = ranked[0] * motion.rotation[rank];
    for (std::size_t i = 1; i < motion.components; ++i)
      sum += ranked[i] * motion.rotation[i * motion.components + rank];
    return sum;
  };
  steps[0] = bridge_normal(0);
  std::size_t rank = 1;
  for (const Split& split : motion.splits) {
    const Real whole = steps[split.left];
    const Real detail = bridge_normal(rank++);
    steps[split.left] = whole * split.left_share + detail * split.right_share;
    steps[split.right] = whole * split.right_share + detail * -split.left_share;
  }
}

std::vector<Real> Basis::normals(std::span<const Real> coordinates) const {
  std::vector<Real> normals(size());
  std::vector<Real> ranked;
  std::size_t first = 0;
  for (const Motion& motion : motions_) {
    ranked.clear();
    for (const std::size_t coordinate : motion.coordinates) ranked.push_back(coordinates[coordinate]);
    fill(motion, ranked, std::span(normals).subspan(first, ranked.size()));
    first += ranked.size();
  }
  return normals;
}

bool Basis::is_rugged() const {
  return std::any_of(motions_.begin(), motions_.end(), [](const Motion& motion) {
    return !motion.driver.linear && !motion.driver.variances.empty();
  });
}

bool Basis::stalls() const {
  return std::any_of(motions_.begin(), motions_.end(),
                     [](const Motion& motion) { return motion.driver.stalls; });
}

std::vector<double> Basis::terminal() const {
  std::vector<double> direction(size());
  for (const Motion& motion : motions_) {
    const std::vector<double>& variances = motion.driver.variances;
    const double total = std::accumulate(variances.begin(), variances.end(), 1e-300);
    const auto loading = [&](std::size_t rank) {
      if (motion.splits.empty() && rank < variances.size()) return std::sqrt(variances[rank] / total);
      if (rank < motion.components) return motion.rotation[rank * motion.components];
      return rank == 0 ? 1.0 : 0.0;
    };
    for (std::size_t rank = 0; rank < motion.driver.size; ++rank) {
      direction[motion.coordinates[rank]] = motion.driver.terminal * loading(rank);
    }
  }
  return direction;
}

}  // namespace tightmc
