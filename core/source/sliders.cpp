#include "core/source/sliders.h"

#include <QRegularExpression>

#include <cmath>

#include "core/source/experiment.h"

namespace kernelpad {
namespace {

/// A power of ten that gives 100 to 1,000 steps.
double stepOf(const Slider& slider) {
  const double step = std::pow(10, std::floor(std::log10(slider.high - slider.low)) - 2);
  return slider.integer ? std::max(1.0, step) : step;
}

void chooseEnds(Slider& slider, const QString& restOfLine) {
  static const QRegularExpression ends(
      R"(//\s*(-?[\d.]+(?:e-?\d+)?)\s+to\s+(-?[\d.]+(?:e-?\d+)?))");
  const QRegularExpressionMatch stated = ends.match(restOfLine);
  slider.low = stated.captured(1).toDouble();
  slider.high = stated.captured(2).toDouble();
  slider.bounded = slider.high - slider.low > 1e-30 && std::max(slider.high, -slider.low) < 1e15;
  if (slider.bounded) return;
  double reach = 2 * std::abs(slider.value);
  if (reach == 0) reach = 1;
  if (slider.integer) reach = std::max(reach, 16.0);
  slider.low = slider.value > 0 || slider.suffix.contains('u', Qt::CaseInsensitive) ? 0 : -reach;
  slider.high = slider.prefix.isEmpty() ? reach : slider.value + 4;
  if (slider.integer && slider.value > 0) slider.low = 1;
}

}  // namespace

Tokens sideInUse(Tokens value, bool simulated) {
  const size_t colon = findOutsideBrackets(value, ":");
  if (value.size() < 5 || value[0].text != "simulated" || value[1].text != "?" ||
      colon == value.size())
    return value;
  return simulated ? value.subspan(2, colon - 2) : value.subspan(colon + 1);
}

int Slider::steps() const {
  return static_cast<int>(std::ceil((high - low) / stepOf(*this) - 1e-6));
}

int Slider::positionOf(double number) const {
  return qRound((std::clamp(number, low, high) - low) / stepOf(*this));
}

QString Slider::literalAt(int position) const {
  const double step = stepOf(*this);
  double number = std::round(low / step + position) * step;
  if (position == 0 || number < low) number = low;
  if (position == steps() || number > high) number = high;
  if (integer) return QString::number(qRound64(number)) + suffix;
  const QString digits = QString::number(number + 0.0, 'g', 14);
  return digits + (digits.contains('.') || digits.contains('e') ? "" : ".0") + suffix;
}

QList<Slider> slidersOf(const SourceFile& file, bool simulated) {
  static const QRegularExpression literal(
      R"(^(1[uUlL]* ?<< ?)?(-?(?:(0|[1-9]\d{0,13})|(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d\d?)?))([fFuUlL]*)$)");
  QList<Diagnostic> ignored;
  QList<Slider> sliders;
  for (const Let& let : parseExperiment(file, ignored).lets) {
    const std::vector<Token> tokens = tokenize(let.value.text, let.value.span.offset);
    const Tokens value = sideInUse(tokens, simulated);
    const QRegularExpressionMatch match = literal.match(QString(spell(value)));
    if (!match.hasMatch()) continue;
    if (match.hasCaptured(1) && match.captured(2) != match.captured(3)) continue;  // no shift
    const qsizetype length = match.capturedLength(2) + match.capturedLength(4);
    Slider slider{.name = let.name.text,
                  .span = {value.back().end() - length, length},
                  .value = match.captured(2).toDouble(),
                  .integer = match.hasCaptured(3),
                  .prefix = match.captured(1),
                  .suffix = match.captured(4)};
    const qsizetype end = tokens.back().end();
    const SourceSpan line = file.lineSpan(file.lineAt(end - 1));
    chooseEnds(slider, file.text().mid(end, line.end() - end));
    sliders.append(slider);
  }
  return sliders;
}

}  // namespace kernelpad
