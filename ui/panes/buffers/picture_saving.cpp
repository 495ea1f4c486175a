#include "ui/panes/buffers/picture_saving.h"

#include <QCoreApplication>
#include <QThreadPool>

#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

constexpr qint64 kLongestSide = 8192;
constexpr qint64 kCellsInBand = 1 << 18;

struct PictureSaving : std::enable_shared_from_this<PictureSaving> {
  DeviceClient* client = nullptr;
  RunResult run;
  BufferSubject subject;
  CellColours colours;
  QString path;
  std::function<void(const Result<double>&)> listener;
  /// Points to a pixel, along each side.
  qint64 reduction = 1;
  QImage image;

  void askForBand(qint64 top) {
    const BufferRegion& whole = subject.query.region;
    const qint64 lines = std::min(kCellsInBand / image.width(), image.height() - top);
    BufferQuery query =
        subject.about(CellColours::formFor(subject), top * reduction, 0,
                      std::min(lines * reduction, whole.rows - top * reduction), whole.columns);
    query.cellRows = lines;
    query.cellColumns = image.width();
    const auto hear = [self = shared_from_this(), query, top](const Result<BufferAnswer>& answer) {
      if (answer) {
        self->take(self->colours.paint(query, *answer), static_cast<int>(top));
      } else {
        self->listener(tl::unexpected(answer.error()));
      }
    };
    client->examine(BufferPurpose::Save, run, query, hear);
  }

  void take(const QImage& band, int top) {
    std::copy_n(band.constBits(), band.sizeInBytes(), image.scanLine(top));
    if (top + band.height() < image.height()) {
      askForBand(top + band.height());
      listener(static_cast<double>(top) / image.height());
      return;
    }
    // Compressing a large one takes seconds.
    QThreadPool::globalInstance()->start([self = shared_from_this()] {
      const Result<double> written = writePng(self->path, self->image).map([] { return 1.0; });
      QMetaObject::invokeMethod(QCoreApplication::instance(),
                                [self, written] { self->listener(written); });
    });
  }
};

}  // namespace

void savePicture(DeviceClient& client, const RunResult& run, const BufferSubject& subject,
                 const CellColours& colours, const QString& path,
                 const std::function<void(const Result<double>&)>& listener) {
  const BufferRegion& whole = subject.query.region;
  const qint64 reduction = (std::max(whole.rows, whole.columns) - 1) / kLongestSide + 1;
  const auto side = [reduction](qint64 points) {
    return static_cast<int>((points - 1) / reduction + 1);
  };
  const auto saving = std::make_shared<PictureSaving>();
  std::tie(saving->client, saving->run, saving->subject, saving->colours) =
      std::tuple(&client, run, subject, colours);
  std::tie(saving->path, saving->listener, saving->reduction) = std::tie(path, listener, reduction);
  saving->image = QImage(side(whole.columns), side(whole.rows), QImage::Format_ARGB32);
  saving->askForBand(0);
}

}  // namespace kernelpad::ui
