#include "ui/kit/table.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/kit/colour_scales.h"
#include "ui/kit/icons.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {
namespace {

QVariant alignmentOf(const Column& column) {
  const bool number = column.kind == Column::Number || column.kind == Column::StretchedNumber;
  return QVariant::fromValue(Qt::AlignVCenter | (number ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

/// Rows of text that their owner has already put into words.
namespace {

QFont cellCodeFont(bool strong) {
  QFont font = textFont(TextSize::Body, strong);
  font.setFamilies(codeFont().families());
  font.setPointSizeF(0.92 * font.pointSizeF());
  return font;
}

}  // namespace

class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  const QList<Column>& columns() const { return columns_; }
  const Cell& cell(const QModelIndex& index) const { return rows_[index.row()][index.column()]; }

  void sort(int column, Qt::SortOrder order) override {
    sortColumn_ = column;
    sortOrder_ = order;
    setContents(columns_, rows_);
  }

  /// Keeps the view's selection and place if only cells change. False if nothing did.
  bool setContents(const QList<Column>& columns, QList<Row> rows) {
    if (sortColumn_ >= 0 && sortColumn_ < columns.size()) {
      const auto isBefore = [this](const Row& first, const Row& second) {
        const Cell& a = first[sortColumn_];
        const Cell& b = second[sortColumn_];
        return a.order != b.order ? a.order < b.order
                                  : a.text.compare(b.text, Qt::CaseInsensitive) < 0;
      };
      std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) {
        return sortOrder_ == Qt::AscendingOrder ? isBefore(a, b) : isBefore(b, a);
      });
    }
    if (columns != columns_ || rows.size() != rows_.size()) {
      beginResetModel();
      columns_ = columns;
      rows_ = rows;
      endResetModel();
      return true;
    }
    const QList<Row> before = std::exchange(rows_, rows);
    // A view repaints only one cell for a change to one cell, and everything for a range.
    QModelIndexList changed;
    for (int row = 0; row < rows.size(); ++row) {
      for (int column = 0; column < columns.size(); ++column) {
        if (rows[row][column] != before[row][column]) changed.append(index(row, column));
      }
    }
    constexpr qsizetype kMostSingleCells = 32;
    if (changed.size() > kMostSingleCells) {
      emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
    } else {
      for (const QModelIndex& one : std::as_const(changed)) emit dataChanged(one, one);
    }
    return !changed.isEmpty();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
  }

  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    const Cell& shown = cell(index);
    switch (role) {
      case Qt::DisplayRole:
        return shown.text;
      case Qt::ToolTipRole:
        return plainToolTip(shown.toolTip.isEmpty() ? shown.text : shown.toolTip);
      case Qt::ForegroundRole:
        return shown.fill.isValid() ? readableOn(shown.fill) : colour(shown.colour);
      case Qt::BackgroundRole:
        return shown.fill.isValid() ? QVariant(shown.fill) : QVariant();
      case Qt::FontRole:
        if (shown.code) return cellCodeFont(shown.strong);
        return shown.strong ? textFont(TextSize::Body, true) : QVariant();
      case Qt::DecorationRole:
        return shown.icon.isEmpty() ? QVariant() : icon(shown.icon, shown.colour);
      case Qt::TextAlignmentRole:
        return alignmentOf(columns_[index.column()]);
      default:
        return {};
    }
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal || section < 0 || section >= columns_.size()) return {};
    if (role == Qt::TextAlignmentRole) return alignmentOf(columns_[section]);
    if (role == Qt::ForegroundRole) return colour(Colour::Muted);
    return role == Qt::DisplayRole ? columns_[section].heading : QVariant();
  }

 private:
  int sortColumn_ = -1;
  Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
  QList<Column> columns_;
  QList<Row> rows_;
};

namespace {

class CellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyleOptionViewItem plain = option;
    plain.state.setFlag(QStyle::State_HasFocus, false);  // the selected row shows the focus
    QStyledItemDelegate::paint(painter, plain, index);
    const Cell& cell = static_cast<const TableModel*>(index.model())->cell(index);
    if (!cell.bar) return;
    QRectF bar = option.rect.adjusted(kGrid / 2, 0, -kGrid / 2, 0);
    bar = {bar.left(), bar.center().y() - 5, std::max(2.0, bar.width() * *cell.bar), 10};
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    painter->setBrush(colour(cell.colour));
    painter->drawRoundedRect(bar, 2, 2);
    painter->restore();
  }
};

}  // namespace

Table::Table(const QString& accessibleName, Height height)
    : model_(new TableModel(this)), height_(height) {
  setAccessibleName(accessibleName);
  setModel(model_);
  setItemDelegate(new CellDelegate(this));
  setFrameShape(QFrame::NoFrame);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setVerticalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(kGrid);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + kGrid);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setSectionsClickable(false);
  horizontalHeader()->setResizeContentsPrecision(100);
  horizontalHeader()->setMinimumSectionSize(3 * kGrid);
  horizontalHeader()->setFont(textFont(TextSize::Small));
  if (height == Height::FitsRows) {
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  }
  connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& index) { emit currentRowChanged(index.row()); });
  connect(this, &QTableView::clicked, this,
          [this](const QModelIndex& index) { emit rowChosen(index.row()); });
}

void Table::setContents(const QList<Column>& columns, const QList<Row>& rows) {
  if (!model_->setContents(columns, rows)) return;
  for (int column = 0; column < columns.size(); ++column) {
    QHeaderView::ResizeMode mode =
        columns[column].width > 0 ? QHeaderView::Fixed : QHeaderView::ResizeToContents;
    if (columns[column].kind >= Column::Stretch) mode = QHeaderView::Stretch;
    if (horizontalHeader()->sectionResizeMode(column) != mode)
      horizontalHeader()->setSectionResizeMode(column, mode);
    if (mode == QHeaderView::Fixed) setColumnWidth(column, columns[column].width);
  }
  hideSpareColumns();
  fitHeight();
  fitVisibleRows();
}

QList<qint64> Table::selectedKeys() const {
  QModelIndexList rows = selectionModel()->selectedRows();
  std::ranges::sort(rows, {}, &QModelIndex::row);
  QList<qint64> keys;
  for (const QModelIndex& row : std::as_const(rows)) keys.append(model_->cell(row).key);
  return keys;
}

void Table::selectKeys(const QList<qint64>& keys) {
  QItemSelection rows;
  for (int row = 0; row < model_->rowCount({}); ++row) {
    const QModelIndex index = model_->index(row, 0);
    if (keys.contains(model_->cell(index).key)) rows.select(index, index);
  }
  selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void Table::keepCurrent(std::optional<qint64> key) {
  QModelIndex found;
  for (int row = 0; key && row < model_->rowCount({}); ++row) {
    if (model_->cell(model_->index(row, 0)).key == *key) found = model_->index(row, 0);
  }
  if (found.row() == currentIndex().row() && selectionModel()->hasSelection() == found.isValid())
    return;
  const QSignalBlocker quiet(this);
  setAutoScroll(false);
  selectionModel()->setCurrentIndex(
      found, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  setAutoScroll(true);
}

qint64 Table::keyAt(int row) const { return model_->cell(model_->index(row, 0)).key; }

void Table::makeSortable(int column, Qt::SortOrder order) {
  horizontalHeader()->setSectionsClickable(true);
  horizontalHeader()->setSortIndicator(column, order);
  setSortingEnabled(true);
}

void Table::hideSpareColumns() {
  for (int column = 0; column < model_->columns().size(); ++column)
    setColumnHidden(column, width() < model_->columns()[column].hiddenBelow);
}

// Measuring every row of a long list would hold up typing.
void Table::fitVisibleRows() {
  if (!wordWrap()) return;
  for (int row = std::max(0, rowAt(0));
       row < model_->rowCount({}) && rowViewportPosition(row) < height(); ++row) {
    setRowHeight(row,
                 std::max(verticalHeader()->defaultSectionSize(), sizeHintForRow(row) + kGrid / 2));
  }
}

void Table::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  hideSpareColumns();
  fitVisibleRows();
}

void Table::scrollContentsBy(int dx, int dy) {
  QTableView::scrollContentsBy(dx, dy);
  fitVisibleRows();
}

void Table::fitHeight() {
  if (height_ == Height::FitsRows)
    setFixedHeight(horizontalHeader()->sizeHint().height() + verticalHeader()->length());
}

bool Table::event(QEvent* event) {
  if (event->type() == QEvent::FontChange) {
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + kGrid);
    fitHeight();
  }
  // The window's Copy would copy from the editor.
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) {
    event->accept();
    return true;
  }
  return QTableView::event(event);
}

void Table::keyPressEvent(QKeyEvent* event) {
  const int row = currentIndex().row();
  if (row >= 0 && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
    emit rowChosen(row);
    emit rowEntered();
  } else if (row >= 0 && event->matches(QKeySequence::Copy)) {
    QStringList cells;
    for (int column = 0; column < model_->columnCount({}); ++column)
      cells.append(model_->cell(model_->index(row, column)).text);
    QGuiApplication::clipboard()->setText(cells.join('\t'));
  } else {
    QTableView::keyPressEvent(event);
  }
}

}  // namespace kernelpad::ui
