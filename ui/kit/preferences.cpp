#include "ui/kit/preferences.h"

#include <QSettings>

#include "ui/kit/settings_writer.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

template <class Visit>
void forEachSetting(PreferenceValues& values, const Visit& visit) {
  visit("editor/fontSize", values.fontSize);
  visit("editor/indentation", values.indentation);
  visit("editor/indentWithTabs", values.indentWithTabs);
  visit("editor/completeWhileTyping", values.completeWhileTyping);
  visit("editor/closeBrackets", values.closeBrackets);
  visit("editor/useClangd", values.useClangd);
}

PreferenceValues inRange(PreferenceValues values) {
  values.fontSize =
      std::clamp(values.fontSize, Preferences::kSmallestFont, Preferences::kLargestFont);
  values.indentation = std::clamp(values.indentation, 1, Preferences::kWidestIndentation);
  return values;
}

}  // namespace

Preferences::Preferences() : values_(defaults()) {
  const QSettings settings;
  forEachSetting(values_, [&]<class T>(const char* key, T& value) {
    value = settings.value(key, value).template value<T>();
  });
  values_ = inRange(values_);
}

Preferences& Preferences::instance() {
  static Preferences preferences;
  return preferences;
}

PreferenceValues Preferences::defaults() {
  Theme::instance();  // it sets the fonts
  return {.fontSize = textFont(TextSize::Body).pointSize()};
}

void Preferences::set(PreferenceValues values) {
  const PreferenceValues before = std::exchange(values_, inRange(values));
  if (before == values_) return;
  changeSettings([this](QSettings& settings) {
    forEachSetting(values_,
                   [&](const char* key, const auto& value) { settings.setValue(key, value); });
  });
  emit changed();
}

void Preferences::zoomBy(int points) {
  PreferenceValues values = values_;
  values.fontSize += points;
  set(values);
}

}  // namespace kernelpad::ui
