#include "ui/panes/buffers/buffer_chooser.h"

#include <QStandardItemModel>

#include <cmath>

#include "core/source/experiment.h"
#include "ui/kit/controls.h"
#include "ui/kit/wrapping_bar.h"

namespace kernelpad::ui {
namespace {

QSpinBox* addNumber(QLayout& layout, const QString& name, const QString& toolTip) {
  auto* box = named(name, new QSpinBox);
  box->setPrefix(name + ' ');
  box->setToolTip(toolTip);
  box->setKeyboardTracking(false);
  layout.addWidget(box);
  return box;
}

/// Every item but the first.
void allowLater(QComboBox& box, bool allowed) {
  for (int item = 1; item < box.count(); ++item)
    static_cast<QStandardItemModel*>(box.model())->item(item)->setEnabled(allowed);
  if (!allowed) box.setCurrentIndex(0);
}

bool hasChannelsLast(const BufferInfo& buffer) {
  return buffer.components == 1 && buffer.dimensions.size() >= 3 &&
         (buffer.dimensions.last() == 3 || buffer.dimensions.last() == 4);
}

/// Each number of an element that a picture can be made of, with its type.
QList<std::pair<QString, layout::Scalar>> channelsOf(const BufferInfo& buffer) {
  constexpr qsizetype kMostChannels = 4096;
  QList<std::pair<QString, layout::Scalar>> channels;
  for (const Member& member : membersOf({buffer.scalar, 0, buffer.components, 0}, buffer.members)) {
    for (qint64 index = 0; index < member.scalars() && channels.size() < kMostChannels; ++index)
      channels.append({member.nameOfScalar(index), member.scalar});
  }
  return channels;
}

/// Its side if it is a square, and else a power of two, which block sizes mostly divide.
qint64 squareWidth(qint64 elements) {
  const qint64 side = qRound64(std::sqrt(elements));
  return side * side == elements ? side
                                 : static_cast<qint64>(std::bit_ceil(static_cast<quint64>(side)));
}

}  // namespace

BufferChooser::BufferChooser() {
  auto* row = new WrappingBar(*this);
  buffers_ = addChooser(*row, "Buffer", "The buffer to show");
  views_ = addChooser(*row, "View", "How to show it. A show line sets this for a buffer");
  views_->addItems({"Table", "Plot", "Histogram", "Heat map", "Image"});
  layers_ = addChooser(*row, "Layer",
                       "What the variant left, what it should have, or the first less the second");
  layers_->addItems({"Got", "Wanted", "Difference"});

  channels_ = addChooser(*row, "Component", "Which number of each vector or struct");
  for (int index = 0; index < layout::kMostDimensions - 2; ++index) {
    planes_.append(addNumber(*row, index == 0 ? "Plane" : QString("Index %1").arg(index + 1),
                             QString("Index number %1 of the plane that is shown").arg(index + 1)));
  }
  width_ = addNumber(*row, "Width", "The elements in each row of this flat buffer");
  marks_->setText("Marks");
  marks_->setToolTip("Mark the elements that are wrong, never written or not finite");
  marks_->setCheckable(true);
  marks_->setChecked(true);
  row->addWidget(marks_);

  const auto fitToType = [this] {
    const int unit = qRound(kGrid * Theme::instance().scale());
    buffers_->setMaximumWidth(22 * unit);
    channels_->setMaximumWidth(18 * unit);
    for (QSpinBox* box : planes_) box->setFixedWidth((box == planes_.first() ? 13 : 9) * unit);
    width_->setFixedWidth(13 * unit);
  };
  connect(&Theme::instance(), &Theme::changed, this, fitToType);
  fitToType();
  const auto choose = [this] {
    settle();
    emit chosen();
  };
  connect(buffers_, &QComboBox::activated, this,
          [this] { chosenBuffer_ = buffers_->currentData().toString(); });
  connect(views_, &QComboBox::activated, this,
          [this] { chosenViews_[subject_.buffer.name] = view(); });
  connect(width_, &QSpinBox::valueChanged, this, [this](int width) {
    chosenWidths_[{subject_.buffer.name, view() == ViewKind::Table}] = width;
  });
  for (const QComboBox* box : {buffers_, views_, layers_, channels_})
    connect(box, &QComboBox::activated, this, choose);
  for (const QSpinBox* box : planes_ + QList{width_})
    connect(box, &QSpinBox::valueChanged, this, choose);
  connect(marks_, &QToolButton::toggled, this, choose);
}

void BufferChooser::forget() {
  chosenBuffer_.clear();
  chosenViews_.clear();
  chosenWidths_.clear();
  layers_->setCurrentIndex(0);
}

void BufferChooser::offer(const RunResult& run, const VariantResult& variant) {
  QList<std::pair<QString, QString>> shows;
  for (const ProgramStorage& storage : run.request.program.storage) {
    if (storage.view) shows.append({storage.name, *storage.view});
  }
  if (std::exchange(shows_, shows) != shows) forget();
  infos_ = run.buffers;
  checks_ = variant.checks;
  subject_.runId = run.request.id;
  subject_.query.variant = variant.name;
  buffers_->clear();
  for (const BufferInfo& buffer : run.buffers) {
    QString title = buffer.name;
    for (const qint64 size : buffer.dimensions) title += QString("[%1]").arg(size);
    buffers_->addItem(title, buffer.name);
  }
  settle();
}

/// The user's; else the one that the file shows; else one that failed; else one that was checked.
QString BufferChooser::likeliestBuffer() const {
  if (buffers_->findData(chosenBuffer_) >= 0) return chosenBuffer_;
  if (!shows_.isEmpty()) return shows_.first().first;
  const auto failed = std::ranges::find(checks_, false, &BufferCheck::passed);
  if (failed != checks_.end()) return failed->name;
  return checks_.isEmpty() ? infos_.last().name : checks_.first().name;
}

ViewKind BufferChooser::likeliestView(const BufferInfo& buffer) const {
  constexpr qint64 kMostForTable = 256;
  if (chosenViews_.contains(buffer.name)) return chosenViews_[buffer.name];
  for (const auto& [name, word] : shows_) {
    if (name == buffer.name && !word.isEmpty())
      return static_cast<ViewKind>(std::ranges::find(kViews, word) - kViews.begin());
  }
  if (buffer.elements() <= kMostForTable || !buffer.members.isEmpty()) return ViewKind::Table;
  const bool bytes =
      buffer.scalar == layout::Scalar::Unsigned && buffer.elementBytes == buffer.components;
  return bytes && buffer.dimensions.size() > 1 ? ViewKind::Image : ViewKind::HeatMap;
}

qint64 BufferChooser::offerPlanes(const QList<qint64>& sizes) {
  qint64 plane = 0;
  for (qsizetype index = 0; index < planes_.size(); ++index) {
    QSpinBox& box = *planes_[index];
    box.setVisible(index < sizes.size());
    if (index >= sizes.size()) continue;
    const QSignalBlocker quiet(box);
    box.setPrefix(QString(index == 0 ? "Plane " : "") + (sizes.size() > 1 ? "[" : ""));
    box.setSuffix(sizes.size() > 1 ? "]" : "");
    box.setMaximum(static_cast<int>(std::min<qint64>(sizes[index] - 1, INT_MAX)));
    plane = plane * sizes[index] + box.value();
  }
  return plane;
}

std::optional<qint64> BufferChooser::offerChannels(BufferInfo& buffer) {
  const bool structs = !buffer.members.isEmpty();
  const bool table = view() == ViewKind::Table;
  const auto channels = channelsOf(buffer);
  QStringList names;
  for (const auto& [name, scalar] : channels) names.append(name);
  if (structs && table) names.prepend("All members");
  if (std::exchange(channelNames_, names) != names) {
    const QString chosen = channels_->currentText();
    channels_->clear();
    channels_->addItems(names);
    channels_->setCurrentIndex(table ? 0 : std::max(0, channels_->findText(chosen)));
  }
  const bool chooses = structs || (buffer.components > 1 &&
                                   (view() == ViewKind::HeatMap || view() == ViewKind::Histogram));
  channels_->setVisible(chooses);
  const qint64 channel = channels_->currentIndex() - (structs && table ? 1 : 0);
  if (!chooses || channel < 0) return std::nullopt;
  buffer.scalar = channels[channel].second;
  return channel;
}

BufferRegion BufferChooser::layOut(const BufferInfo& buffer) {
  const QList<qint64>& sizes = buffer.dimensions;
  const bool chart = view() == ViewKind::Plot || view() == ViewKind::Histogram;
  const bool pixels = view() == ViewKind::Image && hasChannelsLast(buffer);
  const qint64 plane =
      offerPlanes(sizes.first(chart ? 0 : std::max<qsizetype>(0, sizes.size() - (pixels ? 3 : 2))));
  width_->setVisible(!chart && sizes.size() == 1);
  if (chart) return {0, buffer.elements(), 1, buffer.elements()};
  if (sizes.size() > 1) {
    const qint64 channels = pixels ? sizes.last() : 1;
    const qint64 columns = sizes[sizes.size() - (pixels ? 2 : 1)];
    const qint64 rows = sizes[sizes.size() - (pixels ? 3 : 2)];
    return {plane * rows * columns, columns, rows, columns, channels};
  }
  const QSignalBlocker quietWidth(width_);
  const bool table = view() == ViewKind::Table;
  width_->setRange(1, static_cast<int>(std::min<qint64>(sizes[0], INT_MAX)));
  const int tableWidth = buffer.members.isEmpty() ? 8 : 1;
  width_->setValue(chosenWidths_.value(
      {buffer.name, table}, table ? tableWidth : static_cast<int>(squareWidth(sizes[0]))));
  return {0, width_->value(), (sizes[0] - 1) / width_->value() + 1, width_->value()};
}

void BufferChooser::settle() {
  buffers_->setCurrentIndex(buffers_->findData(likeliestBuffer()));
  const BufferInfo& buffer = subject_.buffer = infos_[buffers_->currentIndex()];
  const auto check = std::ranges::find(checks_, buffer.name, &BufferCheck::name);
  subject_.compared = check != checks_.end() && check->compared;
  subject_.marked = marks_->isChecked();
  views_->setCurrentIndex(static_cast<int>(likeliestView(buffer)));
  allowLater(*views_, buffer.scalars() > 0);
  allowLater(*layers_, subject_.compared);
  marks_->setVisible(view() != ViewKind::Histogram);
  subject_.query = {.variant = subject_.query.variant,
                    .buffer = buffer.name,
                    .layer = static_cast<Layer>(layers_->currentIndex()),
                    .region = layOut(buffer),
                    .channel = offerChannels(subject_.buffer)};
}

}  // namespace kernelpad::ui
