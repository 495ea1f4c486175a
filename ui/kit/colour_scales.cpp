#include "ui/kit/colour_scales.h"

#include <cmath>

namespace kernelpad::ui {
namespace {

QRgb blend(std::initializer_list<QRgb> stops, double share) {
  const double place =
      (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(stops.begin()[below]), channel(stops.begin()[below + 1]),
                            place - static_cast<double>(below)));
  };
  return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

}  // namespace

QRgb sequentialColour(double share) {
  return blend({0x14193f, 0x23508f, 0x1f8f96, 0x6cc66a, 0xf7ea55}, share);
}

QRgb divergingColour(double share) {
  return blend({0x2f74e0, colour(Colour::Window).rgb(), 0xe09a1a}, share);
}

QColor readableOn(const QColor& background) {
  const auto linear = [](float channel) { return std::pow(channel, 2.2); };
  const double luminance = 0.2126 * linear(background.redF()) +
                           0.7152 * linear(background.greenF()) +
                           0.0722 * linear(background.blueF());
  return luminance > 0.179 ? Qt::black : Qt::white;
}

Colour seriesColour(qsizetype number) {
  constexpr std::array kOrder{Colour::Accent,  Colour::Number,  Colour::Good,
                              Colour::Keyword, Colour::Builtin, Colour::Preprocessor};
  return kOrder[static_cast<size_t>(number) % kOrder.size()];
}

}  // namespace kernelpad::ui
