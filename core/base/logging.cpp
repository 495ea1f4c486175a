#include "core/base/logging.h"

namespace kernelpad::logging {

Q_LOGGING_CATEGORY(worker, "kernelpad.worker", QtWarningMsg)
Q_LOGGING_CATEGORY(link, "kernelpad.link", QtWarningMsg)
Q_LOGGING_CATEGORY(job, "kernelpad.job", QtWarningMsg)
Q_LOGGING_CATEGORY(files, "kernelpad.files", QtWarningMsg)
Q_LOGGING_CATEGORY(cuda, "kernelpad.cuda", QtWarningMsg)

}  // namespace kernelpad::logging
