// Looks for the point on a line at which a margin is zero, knowing only its values at the points that were tried.
#pragma once

#include <optional>

#include "harness/inputs/spacing.h"

namespace assay {

struct Line {
  ElementType type;  // whose numbers are its points
  Interval range;
  double step;  // a distance over which a margin is likely to change
};

// Secant steps, with ever longer leaps while the margin is flat, and bisection once both signs have been seen.
class RootSearch {
 public:
  RootSearch(Line line, double start, double margin);

  // Where to look next, unless the search is over. Each answer must be followed by add().
  std::optional<double> next();
  // NaN where there is no margin.
  void add(double at, double margin);

  double best() const { return best_.at; }
  bool isExact() const { return best_.margin == 0; }
  // Whether the best point is a root or lies next to one.
  bool hasArrived() const;
  // Of the margin near the best point. NaN if it is not known.
  double slope() const { return (afar_.margin - best_.margin) / (afar_.at - best_.at); }

 private:
  struct Point {
    double at;
    double margin;
  };

  double onLine(double at) const;
  std::optional<double> secant() const;
  std::optional<double> withinBracket() const;

  Line line_;
  Point start_;
  Point best_;
  Point afar_;                  // the best of those whose margin is well above rounding
  std::optional<Point> other_;  // the latest with another margin than the best
  std::optional<Point> below_;
  std::optional<Point> above_;
  int stalls_ = 0;  // steps in a row that did not halve the margin
  size_t leaps_ = 0;
};

}  // namespace assay
