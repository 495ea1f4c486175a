#pragma once

#include <QMap>
#include <QObject>

#include "core/model/debugging.h"
#include "ui/kit/context.h"

namespace kernelpad::ui {

class Document;

/// Those of all open documents. They last as long as their tabs.
class Breakpoints : public QObject {
  Q_OBJECT

 public:
  /// Conditions by line. An empty one always holds.
  using Lines = QMap<int, QString>;

  explicit Breakpoints(Context& context);

  Lines of(const Document& document) const { return lines_.value(&document); }
  void set(const Document& document, const Lines& lines);
  void toggle(const Document& document, int line);
  void clear();
  QList<Breakpoint> all() const;

 signals:
  void changed();

 private:
  QMap<const Document*, Lines> lines_;
};

}  // namespace kernelpad::ui
