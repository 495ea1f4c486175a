#pragma once

#include "core/source/experiment.h"

namespace kernelpad {

/// A part of a //> line that a form can change.
struct DirectiveField {
  QString label;
  QString text;
  /// What a new value replaces. For an optional part it takes in `lead`, and may be empty.
  SourceSpan span;
  /// What comes before an optional part, such as " within ". Empty for one that must be there.
  QString lead;
  /// The values of a `tune` line, of which `text` is the first.
  QStringList choices;
};

struct DirectiveRow {
  QString word;
  /// What the line names, or empty.
  QString name;
  int line = 0;
  QList<DirectiveField> fields;
};

DirectiveField requiredField(const QString& label, Tokens value);
/// Of a `buffer` line, whose last "]" ends at `sizesEnd`.
QList<DirectiveField> fieldsOf(const Storage& storage, qsizetype sizesEnd);
QList<DirectiveField> fieldsOf(const LaunchLine& launch);
QList<DirectiveField> fieldsOf(const Expectation& expectation);

/// The lines that are sound, in the order of the file.
QList<DirectiveRow> directiveRowsOf(const SourceFile& file);

/// The edit that gives a field a value. One that would break the line apart is refused.
Result<Replacement> editFor(const SourceFile& file, const DirectiveField& field,
                            const QString& value);

}  // namespace kernelpad
