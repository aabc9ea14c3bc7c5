#pragma once

namespace faro::detail {

/// Enough of some numbers to give their variance. It measures from one of them, and so stays accurate when their spread
/// is small beside their mean.
struct VarianceState {
  double count = 0;
  double origin = 0;
  double shift = 0;    ///< from the origin to the mean
  double squares = 0;  ///< of the distances from the mean

  /// Welford's update.
  void add(double value) {
    if (count == 0) origin = value;
    const double step = (value - origin) - shift;
    shift += step * (1 / ++count);
    squares += step * ((value - origin) - shift);
  }

  /// The pairwise update of Chan, Golub and LeVeque.
  void merge(const VarianceState& other) {
    if (other.count == 0) return;
    if (count == 0) origin = other.origin;
    const double share = other.count / (count + other.count);
    const double step = (other.origin - origin) + (other.shift - shift);
    squares += other.squares + (count * share * step * step);
    shift += step * share;
    count += other.count;
  }
};

}  // namespace faro::detail
