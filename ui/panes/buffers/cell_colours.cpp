#include "ui/panes/buffers/cell_colours.h"

#include <cmath>

#include "ui/kit/colour_scales.h"

namespace kernelpad::ui {
namespace {

std::span<const double> valuesOfCell(const BufferAnswer& answer, qint64 cell) {
  const size_t each = answer.values().size() / static_cast<size_t>(answer.marks.size());
  return answer.values().subspan(static_cast<size_t>(cell) * each, each);
}

QImage imageOf(const BufferQuery& query, const std::function<QRgb(qint64)>& colourOf) {
  QImage image(static_cast<int>(query.cellColumns), static_cast<int>(query.cellRows),
               QImage::Format_ARGB32);
  auto* pixels = reinterpret_cast<QRgb*>(image.bits());
  for (qint64 cell = 0; cell < query.cellColumns * query.cellRows; ++cell)
    pixels[cell] = colourOf(cell);
  return image;
}

}  // namespace

CellColours CellColours::fitting(const BufferSubject& subject, bool asImage, double low,
                                 double high) {
  if (subject.query.layer == Layer::Difference) {
    const double reach = std::max(-low, high);
    return {Kind::Diverging, -reach, reach};
  }
  if (!asImage) return {Kind::Sequential, low, high};
  const BufferInfo& buffer = subject.buffer;
  double white = isInteger(buffer.scalar) ? 255 : 1;
  if (buffer.scalar == layout::Scalar::Unsigned && buffer.elementBytes == 2 * buffer.components &&
      high > white)
    white = 65535;
  return low >= 0 && high <= white ? CellColours{Kind::Channels, 0, white}
                                   : CellColours{Kind::Channels, low, high};
}

BufferQuery::Form CellColours::formFor(const BufferSubject& subject) {
  // A mean would hide one large difference among many small ones.
  return subject.query.layer == Layer::Difference ? BufferQuery::Form::Extremes
                                                  : BufferQuery::Form::Means;
}

QRgb CellColours::colourAt(double share) const {
  if (kind == Kind::Channels)
    return qRgb(qRound(255 * share), qRound(255 * share), qRound(255 * share));
  return kind == Kind::Diverging ? divergingColour(share) : sequentialColour(share);
}

QImage CellColours::paint(const BufferQuery& query, const BufferAnswer& answer) const {
  const auto level = [this](double value) {
    const double share = low < high ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
    return share > 0 ? qRound(255 * std::min(share, 1.0)) : 0;
  };
  std::array<QRgb, 256> scale{};
  for (size_t step = 0; step < scale.size(); ++step)
    scale[step] = colourAt(static_cast<double>(step) / 255);
  return imageOf(query, [&](qint64 cell) -> QRgb {
    const std::span<const double> values = valuesOfCell(answer, cell);
    const double value = valueOfCell(query, answer, cell);
    if (std::isnan(value)) return 0;
    if (kind != Kind::Channels || values.size() == 1) return scale[level(value)];
    if (values.size() == 2) return qRgb(level(values[0]), level(values[1]), 0);
    return qRgba(level(values[0]), level(values[1]), level(values[2]),
                 values.size() > 3 ? level(values[3]) : 255);
  });
}

double valueOfCell(const BufferQuery& query, const BufferAnswer& answer, qint64 cell) {
  const std::span<const double> values = valuesOfCell(answer, cell);
  if (query.form == BufferQuery::Form::Means) return values[0];
  return *std::ranges::max_element(
      values, {}, [](double value) { return std::isnan(value) ? -1 : std::abs(value); });
}

QImage maskOf(const BufferQuery& query, const BufferAnswer& answer, Mark mark, QRgb colour) {
  const auto has = [mark](char marks) { return (marks & mark) != 0; };
  if (std::ranges::none_of(answer.marks, has)) return {};
  return imageOf(query, [&](qint64 cell) { return has(answer.marks[cell]) ? colour : 0; });
}

}  // namespace kernelpad::ui
