#pragma once

#include <array>
#include <limits>

#include "core/base/problem.h"
#include "core/model/view_options.h"
#include "core/source/options.h"
#include "core/source/source_file.h"
#include "resources/device/layout.h"

namespace kernelpad {

/// A piece of a //> line, for the compiler to make sense of.
struct Fragment {
  QByteArray text;
  SourceSpan span;
  /// False once the text is no longer the file's own, as after --set.
  bool verbatim = true;
};

struct Let {
  Fragment name;
  Fragment value;
  /// The offset of the `end` of the loop that it is in.
  qsizetype scopeEnd = std::numeric_limits<qsizetype>::max();

  bool isInLoop() const { return scopeEnd != std::numeric_limits<qsizetype>::max(); }
  bool isVisibleAt(qsizetype offset) const {
    return name.span.offset < offset && offset <= scopeEnd;
  }
};

/// A `tune` line, or a `cases` line.
struct Tune {
  Fragment name;
  QList<Fragment> values;
};

/// A `buffer` line, or a `fill` line, which has no type or dimensions of its own.
struct Storage {
  Fragment name;
  std::optional<Fragment> type;
  /// Of a buffer that takes them from a file, empty until that is read.
  QList<Fragment> dimensions;
  std::optional<Fragment> initial;

  /// It fills a __managed__ variable whose symbol is its name. NVRTC cannot be asked for that
  /// symbol, since the address is no constant.
  bool plainlyManaged = false;

  bool isBuffer() const { return type.has_value(); }
  bool needsSymbol() const { return !isBuffer() && !plainlyManaged; }
};

/// The names of //> lines that a call uses. The harness works out their values, so the host's code
/// stays the same when they change.
struct CallInputs {
  /// In the order of the file, with those behind them.
  QByteArrayList lets;
  /// Those of the lets that have to be constants, as for a template.
  QByteArrayList constants;
  /// Of the loops around it.
  QByteArrayList counters;
  /// Buffers and views.
  QByteArrayList memory;
};

/// A `launch` line, or a `call` line.
struct LaunchLine {
  /// Or the function that is called.
  Fragment kernel;
  /// What stands between <<< and >>>.
  Fragment configuration;
  Fragment arguments;
  bool cooperative = false;
  /// What stands between the brackets of `cluster`.
  std::optional<Fragment> cluster;
  /// Set for a call. resolveCalls() fills it.
  std::optional<CallInputs> call;
};

struct Step {
  enum class Kind { Launch, Swap, Repeat, End };

  Kind kind = Kind::Launch;
  /// A swap's names, or a loop's count and counter. Otherwise `first` only shows where the line is.
  Fragment first;
  std::optional<Fragment> second;
};

struct Variant {
  Fragment name;
  QList<LaunchLine> launches;
  /// Its launches again, with the lines between them.
  QList<Step> steps;
  bool graph = false;

  /// The `repeat` lines whose loops hold this offset, the outermost first.
  QList<Step> loopsAround(qsizetype offset) const;
};

/// A `texture`, `surface` or `tensormap` line.
struct ViewLine {
  ViewKind kind = ViewKind::Texture;
  Fragment name;
  Fragment buffer;
  TextureOptions texture;
  QList<Fragment> box;
  std::optional<Fragment> swizzle;

  const char* type() const;
};

struct Expectation {
  Fragment name;
  Fragment value;
  /// What follows `within`, `rtol`, `atol` and `ulps`. Only the middle two go together.
  std::optional<Fragment> tolerance;
  std::optional<Fragment> relative;
  std::optional<Fragment> absolute;
  std::optional<Fragment> ulps;

  kernelpad_layout::ToleranceForm toleranceForm() const;
};

inline constexpr std::pair<const char*, std::optional<Fragment> Expectation::*> kToleranceWords[] =
    {{"within", &Expectation::tolerance},
     {"rtol", &Expectation::relative},
     {"atol", &Expectation::absolute},
     {"ulps", &Expectation::ulps}};

struct Requirement {
  /// A key of kCounters.
  Fragment count;
  /// "<=", ">=" or "==".
  QByteArray relation;
  Fragment limit;
};

struct Show {
  Fragment name;
  /// One of kViews, or empty.
  QString view;
};

inline constexpr std::array kViews{"table", "plot", "histogram", "heatmap", "image"};

/// A value from a line that is too simple to need a structure of its own.
struct Setting {
  /// The line's word, and on a `work` line the part's too.
  QByteArray key;
  Fragment value;
};

/// What a file's //> lines say. Every list is in the order of the file.
struct Experiment {
  QList<Let> lets;
  QList<Tune> tunes;
  /// Of the `where` lines.
  QList<Fragment> conditions;
  QList<Storage> storage;
  QList<Variant> variants;
  QList<Expectation> expectations;
  QList<Requirement> requirements;
  QList<Show> shows;
  /// The numbers that a file gives once: "stack", "work bytes" and "work flops". A run finds their
  /// values in Workspace::amount().
  QList<Setting> amounts;
  /// What "scratch" and "allow" lines list. A run finds them in Program::namesOn().
  QList<Setting> names;
  CompilerOptions options;
  QList<ViewLine> views;
  /// Further values of lets.
  QList<Tune> cases;
  /// What `sm_count` is, once resolveBuiltInNames() has found the name free.
  std::optional<qint64> smCount;

  /// In `storage`.
  std::optional<qsizetype> placeOfBuffer(const QByteArray& name) const;
  /// The place of a buffer, or of a view after all of `storage`.
  std::optional<qsizetype> slotOf(const QByteArray& name) const;
  /// The slots that swaps join to this name's, in any variant, and its own. They are in order.
  QList<qint64> slotsSwappedWith(const QByteArray& name) const;
  /// Every expression but those that give a buffer's dimensions or elements, and the tuned values.
  QList<Fragment*> plainValues();

  /// Null if the buffer has no `expect`.
  const Expectation* expectationFor(const Storage& buffer) const;
  std::optional<Fragment> amount(const QByteArray& key) const;
  bool hasTune(const QByteArray& name) const;
  /// Every `call` line.
  QList<LaunchLine> calls() const;
  bool isScratch(const Fragment& name) const;
  /// The lets that `value` names, directly or through others, in the order of the file.
  QList<Let> letsBehind(const Fragment& value) const;
  /// The values that are a load("PATH").
  QList<Fragment> loads() const;
};

/// An experiment with one of the values on its `cases` lines.
struct Case {
  /// "n = 33".
  QString name;
  Experiment experiment;
};

/// Each line varies its let alone.
QList<Case> casesOf(const Experiment& experiment);

/// The path as written, if the whole of `value` is load("PATH").
std::optional<QString> loadedPath(const Fragment& value);

/// A line with an error is reported and left out.
Experiment parseExperiment(const SourceFile& file, QList<Diagnostic>& diagnostics);

/// Replaces the value of a `let` or a `tune`. `assignment` is "NAME=VALUE".
Result<void> assign(Experiment& experiment, const QString& assignment);

/// Refuses the first of `wanted` that is not among a file's `names`.
Result<void> checkVariantNames(const QStringList& wanted, const QStringList& names);

/// Finds what would carry a fragment's text over into the generated code around it.
std::optional<Mistake> findUnbalanced(Tokens tokens);

/// C++ reads 1,024 as 1 and the octal number 024, which nobody means, even in a list.
bool startsGroupedNumber(Tokens tokens);

/// A comma in what should be one value. C++ would drop all that stands before it.
std::optional<Mistake> findStrayComma(Tokens value);

SourceSpan spanOf(Tokens tokens);

}  // namespace kernelpad
