#include "tightmc/paths/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tightmc {

std::size_t Timeline::steps() const {
  return std::accumulate(divisions.begin(), divisions.end(), std::size_t{0});
}

double Timeline::longest_step() const {
  double longest = 0;
  for (std::size_t i = 0; i < anchors.size(); ++i)
    longest =
        std::max(longest, (anchors[i] - (i == 0 ? 0 : anchors[i - 1])) / static_cast<double>(divisions[i]));
  return longest;
}

Grid Timeline::grid(double elapsed) const {
  Grid grid{.thinned = is_thinned};
  for (std::size_t interval = 0; interval < anchors.size(); ++interval) {
    const double end = anchors[interval];
    const double start = std::min(end, interval == 0 ? elapsed : std::max(elapsed, anchors[interval - 1]));
    const std::size_t parts = watched ? divisions[interval] : 1;
    for (std::size_t part = 1; part <= parts; ++part) {
      grid.times.push_back(std::lerp(start, end, static_cast<double>(part) / static_cast<double>(parts)));
      grid.substeps.push_back(divisions[interval] / parts);
    }
  }
  return grid;
}

Timeline Timeline::thinned(std::size_t steps) const {
  Timeline thin{.watched = watched};
  std::size_t gathered = 0;
  for (std::size_t interval = 0; interval < anchors.size(); ++interval) {
    gathered += divisions[interval];
    if (interval + 1 < anchors.size() && gathered + divisions[interval + 1] <= steps) continue;
    thin.anchors.push_back(anchors[interval]);
    thin.divisions.push_back(std::exchange(gathered, 0));
  }
  thin.is_thinned = thin.anchors.size() < anchors.size();
  return thin;
}

Timeline Timeline::coarsened(std::size_t by) const {
  Timeline coarse = *this;
  for (std::size_t& parts : coarse.divisions) parts = std::max<std::size_t>(1, (parts + by / 2) / by);
  return coarse;
}

}  // namespace tightmc
