// A motif's integer scores, turned into what each letter costs against the best one of its column.
// A match then is a window whose penalties sum to at most a limit, and since none is negative, any
// part of the sum that is already over the limit rules the window out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace randcore::motifs {

class Penalties {
 public:
  // `scores` holds a row of `letters` values for each column of the motif.
  Penalties(std::span<const std::int32_t> scores, std::size_t letters);

  [[nodiscard]] std::size_t letters() const { return letters_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::int64_t best_score() const { return best_score_; }
  [[nodiscard]] std::span<const std::int32_t> column(std::size_t index) const {
    return {values_.data() + index * letters_, letters_};
  }

  // For the letters ACGT, in that order.
  [[nodiscard]] Penalties reverse_complement() const;

 private:
  std::vector<std::int32_t> values_;
  std::size_t letters_;
  std::size_t width_;
  std::int64_t best_score_ = 0;
};

}  // namespace randcore::motifs
