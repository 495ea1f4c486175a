#pragma once

#include <QTableView>

#include "ui/kit/theme.h"

namespace kernelpad::ui {

struct Cell {
  QString text;
  Colour colour = Colour::Text;
  /// The name of one of resources/icons, or empty.
  QString icon;
  /// Plain text. The cell's own text is used if it is empty.
  QString toolTip;
  /// The length of a bar to draw in place of the text, from 0 to 1.
  std::optional<double> bar;
  /// What it is sorted by, if not its text.
  std::optional<double> order;
  bool strong = false;
  /// Invalid for none. The text is then black or white, whichever reads better on it.
  QColor fill;
  /// Its owner's number for the row, which sorting does not change.
  qint64 key = 0;
  /// Code or a command. The font of the rest would join its "->" into an arrow.
  bool code = false;

  bool operator==(const Cell&) const = default;
};

/// A dash in place of a figure, with the reason as its tool tip.
inline Cell absentCell(const QString& why) { return {"–", Colour::Muted, QString(), why}; }

using Row = QList<Cell>;

struct Column {
  /// The last two share the width that is left.
  enum Kind { Text, Number, Stretch, StretchedNumber };

  QString heading;
  Kind kind = Kind::Text;
  /// In pixels; 0 to fit the contents.
  int width = 0;
  /// It gives way to the others while the table is narrower than this, in pixels.
  int hiddenBelow = 0;

  bool operator==(const Column&) const = default;
};

class TableModel;

class Table : public QTableView {
  Q_OBJECT

 public:
  enum class Height { Scrolls, FitsRows };

  Table(const QString& accessibleName, Height height);

  /// Every row has a cell for each column. With word wrap on, rows grow to hold their text.
  void setContents(const QList<Column>& columns, const QList<Row>& rows);

  /// Those of the first cells of the selected rows, from the top.
  QList<qint64> selectedKeys() const;
  void selectKeys(const QList<qint64>& keys);
  /// Makes that row the current one after its place has changed, with no signal and no scrolling.
  /// None is if no row has the key.
  void keepCurrent(std::optional<qint64> key);
  qint64 keyAt(int row) const;
  /// Lets the user sort by a click on a heading. Rows then no longer keep their owner's numbers.
  void makeSortable(int column, Qt::SortOrder order);

 signals:
  /// -1 if there is none.
  void currentRowChanged(int row);
  /// By a click, or by Return.
  void rowChosen(int row);
  /// By Return alone.
  void rowEntered();

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

 private:
  void hideSpareColumns();
  void fitVisibleRows();
  void fitHeight();

  TableModel* model_;
  Height height_;
};

}  // namespace kernelpad::ui
