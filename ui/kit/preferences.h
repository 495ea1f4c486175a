#pragma once

#include <QObject>

namespace kernelpad::ui {

struct PreferenceValues {
  /// Of code, in points.
  int fontSize = 10;
  int indentation = 2;
  bool indentWithTabs = false;
  bool completeWhileTyping = true;
  bool closeBrackets = true;
  bool useClangd = true;

  bool operator==(const PreferenceValues&) const = default;
};

/// What the user has chosen in Settings, kept between starts.
class Preferences : public QObject {
  Q_OBJECT

 public:
  static constexpr int kSmallestFont = 6;
  static constexpr int kLargestFont = 48;
  static constexpr int kWidestIndentation = 8;

  static Preferences& instance();
  static PreferenceValues defaults();

  const PreferenceValues& values() const { return values_; }
  /// A number out of range becomes the nearest one in it.
  void set(PreferenceValues values);
  void zoomBy(int points);

 signals:
  void changed();

 private:
  Preferences();

  PreferenceValues values_;
};

inline const PreferenceValues& preferences() { return Preferences::instance().values(); }

}  // namespace kernelpad::ui
