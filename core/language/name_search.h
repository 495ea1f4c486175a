#pragma once

#include <QMap>

#include "core/language/language_client.h"

/// Where the name at a place is defined and used. clangd knows the code, and tokens show the //>
/// lines and the macros, so those need no clangd. A question's others are all other open files.
namespace kernelpad {

struct FoundName {
  QString name;
  QList<NamePlace> places;
  /// The text of each file that they are in, as it was searched. A library's header has none.
  QMap<QString, QByteArray> texts;
  /// A sentence on what may have been missed, or empty.
  QString caveat;
};

using NameAnswer = LanguageClient::Done<FoundName>;

/// Empty if there is no name at that place.
QString nameAskedAbout(const CodeQuestion& question);

void findDefinitions(LanguageClient& client, const CodeQuestion& question, const NameAnswer& done);

/// In the file, its local headers, and the open files that share a header with that name in it.
/// With a `newName`, they are the places to write it, and one that would clash is refused.
void findUses(LanguageClient& client, const CodeQuestion& question, const QString& newName,
              const NameAnswer& done);

}  // namespace kernelpad
