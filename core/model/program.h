#pragma once

#include <QList>
#include <QStringList>

#include <algorithm>
#include <optional>

#include "core/model/counters.h"
#include "core/model/kernel_traits.h"
#include "core/model/members.h"
#include "core/model/python_call.h"
#include "core/model/view_options.h"
#include "resources/device/layout.h"

namespace kernelpad {

/// The names of the harness's kernels. The numbered ones go by the index in Program::storage.
namespace harness_symbol {
constexpr const char* kShapes = "kernelpad_shapes";
constexpr const char* kLaunches = "kernelpad_launches";
/// Of a unit of its own. It writes a byte for each combination: whether the `where` lines hold.
constexpr const char* kConditions = "kernelpad_conditions";
inline QByteArray fill(qsizetype index) { return "kernelpad_fill_" + QByteArray::number(index); }
inline QByteArray want(qsizetype index) { return "kernelpad_want_" + QByteArray::number(index); }
}  // namespace harness_symbol

/// A buffer, or a variable that a `fill` line fills.
struct ProgramStorage {
  QString name;
  int line = 0;
  bool initialised = false;
  /// The line of its `expect`.
  std::optional<int> expectLine;
  kernelpad_layout::ToleranceForm toleranceForm = kernelpad_layout::ToleranceForm::Usual;
  /// For a variable, its symbol in the user's module and in the harness, which has its own copy.
  QByteArray symbol;
  QByteArray harnessSymbol;
  /// The absolute paths that its value and its `expect` load, or empty.
  QString initialFile;
  QString wantedFile;
  /// Set if a `show` line names it: the view, or empty for the usual one.
  std::optional<QString> view;
  /// A `scratch` line names it.
  bool scratch = false;
  /// The places in Program::storage of the buffers with which swaps may exchange its memory.
  QList<qint64> swapsWith;
  Members members;
  /// Set if its `expect` is a python(...).
  std::optional<PythonCall> python;

  bool isBuffer() const { return symbol.isEmpty(); }
  bool hasTolerance() const { return toleranceForm != kernelpad_layout::ToleranceForm::Usual; }
  KERNELPAD_FIELDS(name, line, initialised, expectLine, toleranceForm, symbol, harnessSymbol,
                   initialFile, wantedFile, view, scratch, swapsWith, members, python)
};

/// A `launch` line, or a `call` line.
struct ProgramLaunch {
  /// Of a call, the function as the line names it.
  QString kernel;
  /// Empty for a call.
  QByteArray symbol;
  int line = 0;
  /// The lets to reduce for less work: those behind its grid, or else behind its arguments.
  QStringList sizedBy;
  KernelTraits traits;
  bool cooperative = false;
  /// Whether the line gives a cluster's size.
  bool clustered = false;
  /// The places in Program::views of those that it may use.
  QList<qint64> views;

  /// Of a call: its place among the file's `call` lines.
  std::optional<int> call;

  bool lacksCooperative() const { return traits.syncsGrid && !cooperative; }
  KERNELPAD_FIELDS(kernel, symbol, line, sizedBy, traits, cooperative, clustered, views, call)
};

/// A `texture`, `surface` or `tensormap` line.
struct ProgramView {
  QString name;
  int line = 0;
  ViewKind kind = ViewKind::Texture;
  /// Its buffer's place in Program::storage.
  qint64 buffer = 0;
  TextureOptions texture;
  /// How many sizes a tensor map's box has.
  qint64 boxRank = 0;
  /// The places in Program::storage of all the buffers that swaps may make it show.
  QList<qint64> mayShow;
  /// How many dimensions its buffer has.
  qint64 rank = 0;

  KERNELPAD_FIELDS(name, line, kind, buffer, texture, boxRank, mayShow, rank)
};

struct ProgramRequirement {
  /// A key of kCounters.
  QString count;
  int line = 0;
  /// "<=", ">=" or "==".
  QString relation;

  const CounterInfo& counter() const { return infoOf(counterWithKey(count).value_or(Counter())); }
  KERNELPAD_FIELDS(count, line, relation)
};

/// The words of the lines whose amounts or names several folders look up.
namespace setting_key {
constexpr const char* kStack = "stack";
constexpr const char* kAllow = "allow";
constexpr const char* kScratch = "scratch";
}  // namespace setting_key

/// One of the experiment's amounts or names.
struct ProgramSetting {
  /// As in Setting.
  QString key;
  int line = 0;
  /// Without its namespaces. Empty for an amount.
  QString name;

  KERNELPAD_FIELDS(key, line, name)
};

struct ProgramVariant {
  QString name;
  /// One for each line, however often it runs.
  QList<ProgramLaunch> launches;
  /// It is timed as one CUDA graph.
  bool graph = false;
  /// The number of each of its `launch`, `swap`, `repeat` and `end` lines.
  QList<qint64> stepLines;

  bool hasCalls() const {
    return std::ranges::any_of(launches, &std::optional<int>::has_value, &ProgramLaunch::call);
  }
  KERNELPAD_FIELDS(name, launches, graph, stepLines)
};

/// What nvcc made of the functions on `call` lines. It is host code.
struct CalledCode {
  /// Compressed: a shared library for a GPU, and a program for the simulator.
  QByteArray image;
  /// For the simulator: that program's Executable, as CBOR.
  QByteArray executable;
  /// Why this machine could not build it, in sentences.
  QString failure;
  /// The symbols of the kernels' variables that it has copies of, in the order that it takes them.
  QByteArrayList variables;

  KERNELPAD_FIELDS(image, executable, failure, variables)
};

/// An experiment compiled for one device: all that a device worker needs to run it.
///
/// The shapes kernel records, for each storage in order, its Shape and then the three parts of its
/// Allowance if it has one, then each of `amounts`, each requirement's limit, and last each tensor
/// map's box and swizzle. The launches kernel records each variant's PlannedSteps. That of a launch
/// is followed by its LaunchShape, a letter for each argument's type, and each argument. A call
/// is recorded as a launch of one thread, whose arguments are its CallInputs.
///
/// The harness finds memory in a table of words: the address of each storage, a word for a
/// RangeWatch, and then for each view its handle over each storage, or a tensor map's address. A
/// swap names a storage by its place, and a view by its place plus the number of storages.
struct Program {
  QString sourceName;
  /// Each a cubin or PTX: the user's kernels, the //> lines as code, and Kernelpad's own kernels.
  QByteArray kernels;
  QByteArray harness;
  QByteArray support;
  /// For the simulator's second pass: the CompileRequest with its headers, as CBOR.
  QByteArray source;

  QList<ProgramStorage> storage;
  QList<ProgramVariant> variants;
  QList<ProgramRequirement> requirements;
  QList<ProgramSetting> amounts;
  QList<ProgramSetting> names;
  /// The user's __device__ variables, which kernels may change.
  QByteArrayList variables;
  bool callsPrintf = false;
  /// Programs with the same key start their buffers alike, and expect the same of them.
  QByteArray contentsKey;
  QList<ProgramView> views;
  /// The file again for each value on its `cases` lines, to be checked and not timed. Their
  /// `kernels`, `support` and called image are empty where they would be the same as these.
  QList<Program> cases;
  /// Of one of those: "n = 33".
  QString caseName;
  CalledCode called;

  qsizetype tableWords() const { return (views.size() + 1) * storage.size() + 1; }
  bool hasExpectations() const {
    return std::ranges::any_of(storage, &std::optional<int>::has_value,
                               &ProgramStorage::expectLine);
  }
  /// Whether a `require` line names one of the simulator's counts, or else one that only a GPU has.
  bool requiresCounters(bool simulated) const {
    return std::ranges::any_of(requirements, [simulated](const ProgramRequirement& requirement) {
      return requirement.counter().simulated == simulated;
    });
  }
  QStringList variantNames() const {
    QStringList all;
    for (const ProgramVariant& variant : variants) all.append(variant.name);
    return all;
  }
  /// Those that the lines with this word list.
  QStringList namesOn(const QString& word) const {
    QStringList listed;
    for (const ProgramSetting& setting : names) {
      if (setting.key == word) listed.append(setting.name);
    }
    return listed;
  }
  KERNELPAD_FIELDS(sourceName, kernels, harness, support, source, storage, variants, requirements,
                   amounts, names, variables, callsPrintf, contentsKey, views, cases, caseName,
                   called)
};

}  // namespace kernelpad
