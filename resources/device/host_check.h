// How an exported program compares a buffer with what is wanted of it.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "resources/device/tolerance.h"

namespace kernelpad_layout {

using Bytes = std::vector<unsigned char>;

inline Tolerance within(double tolerance) { return {ToleranceForm::Within, {tolerance, 0, 0}}; }
inline Tolerance rtolAtol(double rtol, double atol) {
  return {ToleranceForm::Close, {rtol, atol, 0}};
}
inline Tolerance ulps(double steps) { return {ToleranceForm::Ulps, {0, 0, steps}}; }

inline Bits addressOf(const Bytes& bytes) { return reinterpret_cast<Bits>(bytes.data()); }

/// Numbers of one type in a struct, or the whole of any other element, which has no name.
struct Part {
  std::string name;
  ElementType type;

  Tolerance toleranceBy(const Tolerance& line) const {
    return name.empty() ? line : toleranceOfMember(line, type);
  }
  /// As " (mass)", to follow a buffer's name.
  std::string label() const { return name.empty() ? name : " (" + name + ')'; }
};

inline std::vector<Part> partsOf(const ElementType& element) {
  if (element.scalar == Scalar::Opaque) return {};
  return {{"", element}};
}

class HostCheck {
 public:
  /// It keeps the addresses of both contents.
  HostCheck(const ElementType& type, const Bytes& got, const Bytes& want,
            const Tolerance& tolerance)
      : tolerance_(tolerance),
        doubtsPass_(tolerance.form == ToleranceForm::Within),
        excused_(got.size() / type.bytes) {
    search_.element = type;
    search_.got = addressOf(got);
    search_.want = addressOf(want);
    search_.excused = addressOf(excused_);
    search_.count = static_cast<long long>(excused_.size());
    survey_ = takeSurvey(1, {});
    if (scaleFor(survey_.summary) != 1) survey_ = takeSurvey(scaleFor(survey_.summary), {});
    allowances_ = allowancesFor(tolerance, type, survey_);
    if (mayBeTooWide(allowances_, survey_))
      allowances_ = narrowed(allowances_, takeSurvey(1, allowances_.least));
    surelyWrong_ = countBeyond(allowances_.wide);
    doubtful_ = countBeyond(allowances_.narrow) - surelyWrong_;
  }

  /// `runPerturbed` runs the variant with the last digits of its inputs changed, and returns what
  /// the buffer then holds. That shows which values are sums whose terms cancel.
  template <class Run>
  void settleDoubts(const Run& runPerturbed, double inputSize) {
    for (int runs = 1; doubtful_ > 0; ++runs) {
      const Bytes perturbed = runPerturbed();
      Search search = passingCancellation(beyond(allowances_.narrow), addressOf(perturbed),
                                          allowances_, survey_);
      const Search noise = passingNoise(search, inputSize);
      if (isNoisy(surelyWrong_ + doubtful_ - countWrong(noise), doubtful_))
        search.allowance.absolute = std::max(search.allowance.absolute, noise.widest.absolute);
      for (long long index = 0; index < search.count; ++index)
        excused_[index] = isWrong(search, index) ? 0 : 1;
      const long long before = doubtful_;
      doubtful_ = countBeyond(allowances_.narrow) - surelyWrong_;
      anyCancel_ = anyCancel_ || doubtful_ < before;
      if (!isWorthPerturbingAgain(runs, before, doubtful_)) return;
    }
  }

  /// In place of settleDoubts(), if there are no inputs to perturb.
  void weighDoubts() { doubtsPass_ = doubtsPass_ || mayBeZeroCrossings(survey_, doubtful_); }

  bool hasDoubts() const { return doubtful_ > 0; }
  double typicalWanted() const { return typicalSize(survey_); }
  long long wrongCount() const { return surelyWrong_ + (doubtsPass_ ? 0 : doubtful_); }

  /// What casts doubt on a check that passes, or null. `start` is what the buffer first held, and
  /// may be empty.
  const char* warning(const Bytes& start) const {
    if (doubtful_ > 0) return "large values widen the tolerance so much that it hides errors";
    if (wantsNoNumber(tolerance_, survey_)) return "every wanted value is NaN or infinite";
    if (letsZerosPass(allowances_.wide, survey_, search_.element))
      return "the check would pass if every element were 0";
    if (passesUntouched(start)) return "the check would pass if the kernel left it as it starts";
    return !anyCancel_ && leanOf(survey_, search_.element).way != nullptr
               ? "the errors are small, but lean one way"
               : nullptr;
  }

  /// Whole lines, on the first wrong element and the largest error.
  std::string describe(const std::string& name, const std::string& label) const {
    std::ostringstream text;
    const Search wrong = beyond(doubtsPass_ ? allowances_.wide : allowances_.narrow);
    for (long long index = 0; wrongCount() > 0 && index < wrong.count; ++index) {
      if (!isWrong(wrong, index)) continue;
      text << "  " << name << '[' << index << ']' << label
           << " is the first wrong element of it.\n";
      break;
    }
    const Summary& summary = survey_.summary;
    if (summary.compared > 0) {
      text << "  The largest error is " << summary.largestError << ", at " << name << '['
           << summary.largestErrorAt / search_.element.components << ']' << label << ".\n";
    }
    return text.str();
  }

 private:
  Search beyond(const Allowance& allowance) const {
    Search search = search_;
    search.allowance = allowance;
    return search;
  }

  long long countBeyond(const Allowance& allowance) const { return countWrong(beyond(allowance)); }

  bool passesUntouched(const Bytes& start) const {
    if (start.empty() || !isReal(search_.element)) return false;
    Search search = beyond(doubtsPass_ ? allowances_.wide : allowances_.narrow);
    search.got = addressOf(start);
    search.excused = 0;
    if (countWrong(search) > 0) return false;
    search.allowance = {};
    return countWrong(search) > 0;
  }

  static long long countWrong(const Search& search) {
    long long wrong = 0;
    for (long long index = 0; index < search.count; ++index)
      wrong += isWrong(search, index) ? 1 : 0;
    return wrong;
  }

  Survey takeSurvey(double scale, const Allowance& ignored) const {
    Search search = beyond(notableLean(tolerance_, search_.element));
    search.scale = scale;
    search.widest = ignored;
    Survey found;
    for (long long index = 0; index < search.count; ++index)
      survey(search, index, found.summary, [&](int place) { ++found.sizes.counts[place]; });
    found.rootMeanSquare = rootMeanSquareOf(found.summary, scale);
    return found;
  }

  Tolerance tolerance_;
  /// With a warning.
  bool doubtsPass_;
  Bytes excused_;
  Search search_ = {};
  Survey survey_;
  Allowances allowances_;
  long long surelyWrong_ = 0;
  long long doubtful_ = 0;
  bool anyCancel_ = false;
};

}  // namespace kernelpad_layout
