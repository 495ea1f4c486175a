#pragma once

#include <QByteArrayList>

#include <functional>

namespace kernelpad::test {

/// Checks `holds` on texts joined at random from `pieces` and arbitrary bytes, with a fixed seed.
/// The result is empty, or RapidCheck's account of the smallest text for which it fails.
QString checkOnJoinedTexts(const QByteArrayList& pieces,
                           const std::function<bool(const QByteArray&)>& holds);

}  // namespace kernelpad::test
