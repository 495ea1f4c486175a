#include "core/engine/execute/buffer_answer.h"

#include <cmath>
#include <numeric>

#include "core/data/element_text.h"
#include "core/data/npy.h"

namespace kernelpad {
namespace {

using Form = BufferQuery::Form;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct ValueSummary {
  double sum = 0;
  double low = kInfinity;
  double high = -kInfinity;
  qint64 finite = 0;
};

/// The member that has the element's scalar of this number, and its index there.
std::pair<const Member*, qint64> scalarIn(const Members& members, qint64 number) {
  const Member* member = members.constData();
  for (; number >= member->scalars(); ++member) number -= member->scalars();
  return {member, number};
}

QByteArray bytesOfAll(const std::vector<double>& values) {
  return {reinterpret_cast<const char*>(values.data()),
          static_cast<qsizetype>(values.size() * sizeof(double))};
}

class Answerer {
 public:
  Answerer(const BufferSource& source, const BufferQuery& query)
      : source_(source),
        query_(query),
        region_(query.region),
        type_(source.buffer.shape.element),
        ofStruct_(source.buffer.declared.members),
        members_(membersOf(type_, ofStruct_)),
        scalars_(scalarsOf(members_)),
        scalarsPerPoint_(scalars_ * region_.elementsPerPoint),
        firstChannel_(query.channel.value_or(0)),
        channels_(query.channel ? 1 : scalarsPerPoint_) {}

  Attempt<BufferAnswer> answer() const {
    if (query_.form == Form::Npy || query_.form == Form::Csv) return filePiece();
    const bool sound =
        region_.first >= 0 &&
        std::min({region_.rows, region_.columns, region_.elementsPerPoint, query_.cellRows,
                  query_.cellColumns}) > 0 &&
        region_.stride >= region_.columns && firstChannel_ >= 0 &&
        firstChannel_ + channels_ <= scalarsPerPoint_ &&
        (query_.form == Form::Texts
             ? region_.rows * region_.columns <= BufferQuery::kMostTexts
             : channels_ > 0 && query_.cellRows * query_.cellColumns <= BufferQuery::kMostCells);
    if (!sound) return fault(Fault::Kind::Other, "The buffer has no such part.");
    if (query_.form == Form::Texts) return texts();
    return query_.form == Form::Histogram ? histogram()
                                          : cells(query_.cellRows, query_.cellColumns);
  }

 private:
  /// Gives the text of each number of an element. Empty where nothing was written.
  ScalarFunction scalarTexts(const BufferPiece& piece, qint64 at, Layer layer) const {
    const QByteArrayView bytes = QByteArrayView(layer == Layer::Got ? piece.got : piece.wanted)
                                     .sliced(at * type_.bytes, type_.bytes);
    const bool unwritten = layer != Layer::Wanted && piece.marks.at(at) == Mark::Unwritten;
    if (unwritten || (layer != Layer::Got && bytes == source_.buffer.unwrittenByReference()))
      return {};
    if (layer != Layer::Difference) return std::bind_front(scalarText, bytes);
    return [this, &piece, at](const Member& member, qint64 index) {
      for (const Member* before = members_.constData(); before != &member; ++before)
        index += before->scalars();
      return QString::number(piece.values[at * scalars_ + index], 'g',
                             isInteger(member.scalar) ? 15 : 6);
    };
  }

  QStringList listOf(const ScalarFunction& textOf) const {
    QStringList texts;
    for (const Member& member : members_) {
      for (qint64 index = 0; index < member.scalars(); ++index) texts.append(textOf(member, index));
    }
    return texts;
  }

  QString textOf(const BufferPiece& piece, qint64 at, Layer layer) const {
    const ScalarFunction texts = scalarTexts(piece, at, layer);
    if (!texts) return {};
    if (members_.isEmpty())
      return elementText(
          (layer == Layer::Got ? piece.got : piece.wanted).sliced(at * type_.bytes, type_.bytes),
          type_);
    if (!ofStruct_.isEmpty()) {
      const auto [member, index] = scalarIn(members_, firstChannel_);
      return query_.channel ? texts(*member, index) : structText(members_, texts);
    }
    const QStringList parts = listOf(texts);
    return parts.size() == 1 ? parts.first() : '(' + parts.join(", ") + ')';
  }

  QString pointText(const BufferPiece& piece, qint64 at, Layer layer) const {
    QStringList parts;
    for (qint64 element = at; element < at + region_.elementsPerPoint; ++element)
      parts.append(textOf(piece, element, layer));
    return parts.size() == 1 ? parts.first() : '(' + parts.join(", ") + ')';
  }

  char marksAt(const BufferPiece& piece, qint64 at, qint64 points) const {
    const char* marks = piece.marks.constData() + at;
    return source_.marks == nullptr
               ? '\0'
               : static_cast<char>(std::accumulate(marks, marks + points * region_.elementsPerPoint,
                                                   0, std::bit_or()));
  }

  Attempt<BufferAnswer> texts() const {
    BufferAnswer answer;
    const bool compared = source_.buffer.want != nullptr;
    KERNELPAD_TRY(BufferReader(source_, compared ? Layer::Difference : Layer::Got)
                      .visit(region_, [&](qint64 /*row*/, qint64 /*column*/, qint64 count,
                                          const BufferPiece& piece, qint64 at) {
                        for (; count > 0; --count, at += region_.elementsPerPoint) {
                          answer.marks.append(marksAt(piece, at, 1));
                          answer.got.append(pointText(piece, at, Layer::Got));
                          if (!compared) continue;
                          answer.wanted.append(pointText(piece, at, Layer::Wanted));
                          answer.difference.append(pointText(piece, at, Layer::Difference));
                        }
                      }));
    return answer;
  }

  /// Takes in `points` points that lie in one cell, and returns their marks.
  char summarise(const BufferPiece& piece, qint64 at, qint64 points,
                 ValueSummary* summaries) const {
    char marks = marksAt(piece, at, points);
    for (qint64 channel = 0; channel < channels_; ++channel) {
      ValueSummary summary = summaries[channel];
      const qint64 start = at * scalars_ + firstChannel_ + channel;
      for (qint64 index = start; index < start + points * scalarsPerPoint_;
           index += scalarsPerPoint_) {
        const double value = piece.values[index];
        if (std::isfinite(value)) {
          summary = {summary.sum + value, std::min(summary.low, value),
                     std::max(summary.high, value), summary.finite + 1};
        } else if (piece.marks.at(index / scalars_) != Mark::Unwritten) {
          marks |= Mark::NotFinite;
        }
      }
      summaries[channel] = summary;
    }
    return marks;
  }

  Attempt<BufferAnswer> cells(qint64 rows, qint64 columns) const {
    BufferAnswer answer{.marks = QByteArray(rows * columns, '\0')};
    std::vector<ValueSummary> summaries(rows * columns * channels_);
    KERNELPAD_TRY(
        BufferReader(source_, query_.layer)
            .visit(region_, [&](qint64 row, qint64 column, qint64 count, const BufferPiece& piece,
                                qint64 at) {
              const qint64 firstCell = row * rows / region_.rows * columns;
              for (const qint64 end = column + count; column < end;) {
                const qint64 cell = column * columns / region_.columns;
                const qint64 points =
                    std::min(end, ((cell + 1) * region_.columns + columns - 1) / columns) - column;
                char& marks = answer.marks[firstCell + cell];
                marks = static_cast<char>(
                    marks |
                    summarise(piece, at, points, &summaries[(firstCell + cell) * channels_]));
                column += points;
                at += points * region_.elementsPerPoint;
              }
            }));
    std::vector<double> values;
    for (const ValueSummary& summary : summaries) {
      if (summary.finite == 0) {
        values.resize(values.size() + (query_.form == Form::Means ? 1 : 2), std::nan(""));
        continue;
      }
      answer.low = std::min(answer.low.value_or(kInfinity), summary.low);
      answer.high = std::max(answer.high.value_or(-kInfinity), summary.high);
      if (query_.form == Form::Means)
        values.push_back(std::clamp(summary.sum / static_cast<double>(summary.finite), summary.low,
                                    summary.high));
      if (query_.form != Form::Means) values.insert(values.end(), {summary.low, summary.high});
    }
    answer.bytes = bytesOfAll(values);
    return answer;
  }

  Attempt<BufferAnswer> histogram() const {
    const Attempt<BufferAnswer> whole = query_.low && query_.high
                                            ? BufferAnswer{.low = query_.low, .high = query_.high}
                                            : cells(1, 1);
    KERNELPAD_TRY(whole);
    double low = whole->low.value_or(0);
    double high = whole->high.value_or(0);
    auto bins = static_cast<double>(query_.cellColumns);
    if (isInteger(scalarIn(members_, firstChannel_ % scalars_).first->scalar)) {
      // Bins of as many whole numbers each, or some would be taller only for holding one more.
      low = std::ceil(low);
      const double numbers = std::max(1.0, std::floor(high) - low + 1);
      const double width = std::ceil(numbers / bins);
      bins = std::ceil(numbers / width);
      low -= 0.5;
      high = low + bins * width;
    }
    if (low >= high) bins = 1;
    BufferAnswer answer{.low = low, .high = high};
    std::vector<double> counts(static_cast<size_t>(bins));
    // Halved, because the span of two finite doubles may not be finite.
    const double span = high / 2 - low / 2;
    KERNELPAD_TRY(BufferReader(source_, query_.layer)
                      .visit(region_, [&](qint64 /*row*/, qint64 /*column*/, qint64 count,
                                          const BufferPiece& piece, qint64 at) {
                        const qint64 start = at * scalars_;
                        for (qint64 index = start + firstChannel_;
                             index < start + count * scalarsPerPoint_;
                             index += query_.channel ? scalarsPerPoint_ : 1) {
                          const double value = piece.values[index];
                          if (!std::isfinite(value)) ++answer.leftOut;
                          if (value >= low && value <= high)
                            ++counts[span > 0 ? static_cast<size_t>(std::min(
                                                    bins - 1, (value / 2 - low / 2) / span * bins))
                                              : 0];
                        }
                      }));
    answer.bytes = bytesOfAll(counts);
    return answer;
  }

  /// A line for each row of `stride` elements, and a cell for each scalar. Structs that have a line
  /// each get a heading.
  QByteArray csvOf(const BufferPiece& piece) const {
    QByteArray text;
    if (!ofStruct_.isEmpty() && piece.first == 0 && region_.stride == 1)
      text = listOf(&Member::nameOfScalar).join(',').toUtf8() + '\n';
    for (qint64 at = 0; at < piece.count; ++at) {
      const ScalarFunction texts = scalarTexts(piece, at, query_.layer);
      if (members_.isEmpty()) {
        text += textOf(piece, at, query_.layer).toUtf8();
      } else {
        text += texts ? listOf(texts).join(',').toUtf8() : QByteArray(scalars_ - 1, ',');
      }
      const qint64 next = piece.first + at + 1;
      text += next % region_.stride == 0 || next == source_.buffer.count ? '\n' : ',';
    }
    return text;
  }

  Attempt<BufferAnswer> filePiece() const {
    const Buffer& buffer = source_.buffer;
    const qint64 pieceBytes = query_.form == Form::Npy ? 8 << 20 : 1 << 20;
    const qint64 count =
        std::min(std::max<qint64>(1, pieceBytes / type_.bytes), buffer.count - region_.first);
    if (region_.first < 0 || count < 1 || region_.stride < 1)
      return fault(Fault::Kind::Other, "The buffer has no such part.");
    const Attempt<BufferPiece> piece =
        BufferReader(source_, query_.layer).fetch(region_.first, count);
    KERNELPAD_TRY(piece);
    BufferAnswer answer;
    if (region_.first + count < buffer.count) answer.next = region_.first + count;
    if (query_.form == Form::Csv) {
      answer.bytes = csvOf(*piece);
      return answer;
    }
    const bool differences = query_.layer == Layer::Difference;
    layout::Shape shape = buffer.shape;
    Members members = ofStruct_;
    if (differences) {
      shape.element = {layout::Scalar::Float, 8, type_.components, 8 * scalars_};
      for (Member& member : members)
        std::tie(member.scalar, member.scalarBytes) = std::pair(layout::Scalar::Float, 8);
    }
    if (region_.first == 0) answer.bytes = npy::headerFor(shape, members);
    answer.bytes +=
        differences
            ? bytesOfAll(piece->values)
            : npy::stored(query_.layer == Layer::Got ? piece->got : piece->wanted, type_, members);
    return answer;
  }

  const BufferSource& source_;
  const BufferQuery& query_;
  const BufferRegion& region_;
  const layout::ElementType& type_;
  const Members& ofStruct_;
  /// Those, or else the element itself. Empty for a struct that is only bytes.
  const Members members_;
  qint64 scalars_;
  qint64 scalarsPerPoint_;
  qint64 firstChannel_;
  qint64 channels_;
};

}  // namespace

Attempt<BufferAnswer> answerQuery(const BufferSource& source, const BufferQuery& query) {
  return Answerer(source, query).answer();
}

}  // namespace kernelpad
