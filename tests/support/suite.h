#pragma once

#include <QObject>
#include <QTest>

#include <memory>

namespace kernelpad::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

bool registerSuite(const char* name, SuiteFactory factory);

/// Runs the suite that the first argument names, or all of them. The rest goes to Qt Test.
int runSuites(QStringList arguments);

}  // namespace kernelpad::test

/// Registers a Qt Test class. CMake looks for this at the start of a line.
#define KERNELPAD_SUITE(Class)                                      \
  const bool kRegistered##Class = ::kernelpad::test::registerSuite( \
      #Class, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });
