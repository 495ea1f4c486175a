#pragma once

#include <functional>

#include "core/ipc/protocol.h"

/// Whether an update or a reply has the form that its request calls for, and keeps the promises
/// that the rest of the program relies on. It may have come from anywhere.
namespace kernelpad::protocol {

using AnswerCheck = std::function<bool(const Message& answer)>;

bool isSoundDriverSurvey(const Message& answer);
bool isSoundCompilerSurvey(const Message& answer);
bool isSoundMonitorSurvey(const Message& answer);
bool isSoundSample(const Message& answer);
/// To Open, Occupancy or Measure.
bool isSoundDeviceAnswer(const Message& answer);
AnswerCheck checkOfRun(const Program& program);
AnswerCheck checkOfInquiry(const Inquiry& inquiry);

/// Of a WorkerEnding.
bool isSoundEnding(const QCborValue& body);

}  // namespace kernelpad::protocol
