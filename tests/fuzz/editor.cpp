#include <QJsonDocument>

#include "core/language/clang_command.h"
#include "core/language/clangd_answers.h"
#include "core/language/formatting.h"
#include "core/language/rpc_messages.h"
#include "core/source/built_in_members.h"
#include "core/source/file_outline.h"
#include "core/source/name_places.h"
#include "core/source/place_map.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

void checkClangdAnswer(const QJsonValue& answer) {
  for (const QString& name : completionsIn(answer).names)
    ensure(!name.isEmpty() && !name.contains(' '), "a completion is one word");
  for (const Overload& overload : overloadsIn(answer))
    ensure(overload.argumentStart <= overload.argumentEnd &&
               overload.argumentEnd <= overload.form.size(),
           "an argument lies within its form");
  ensure(hoverTextIn(answer).size() < 3000, "a hover fits the screen");
  for (const NamePlace& place : placesIn(answer))
    ensure(place.line >= 1 && place.column >= 1, "places count from 1");
}

void checkPlaceMap(const QByteArray& text) {
  for (const QByteArray& after : {text.simplified(), text.toUpper().replace("A", "\n")}) {
    const qsizetype place =
        PlaceMap(text, after, {0, text.size()}, after.size()).after(text.size() / 2);
    ensure(place >= 0 && place <= after.size(), "a place stays within the text");
  }
}

}  // namespace

void fuzzEditorHelp(const QByteArray& input) {
  const std::optional<SourceFile> file = sourceFrom(input);
  if (!file) return;
  const QByteArray& text = file->text();
  builtInMembersAtEndOf(text + '.');
  for (const OutlineEntry& entry : outlineOf(*file))
    ensure(file->textOf(file->lineSpan(entry.line)).contains(entry.name.toUtf8().left(1)),
           "an outline's name is on its line");
  if (const std::optional<NameUse> use = nameAt(*file, text.size() / 2)) {
    for (const qsizetype place : usesInLines(*file, use->name) + macroDefinitions(*file, use->name))
      ensure(text.mid(place, use->name.size()) == use->name, "a name is where it is said to be");
  }
  const MaskedText mask(text);
  ensure(mask.restored(mask.masked()) == text, "a mask can be taken off");
  const QStringList plain = clangFlagsFor({file->name()}, {});
  for (const QString& flag : clangFlagsFor({file->name(), text}, {}).mid(plain.size()))
    ensure(flag.size() > 2 && QStringList{"-I", "-D", "-U"}.contains(flag.left(2)),
           "a file gives clang only folders and macros");
  checkPlaceMap(text);
}

void fuzzClangdMessages(const QByteArray& input) {
  RpcReader reader;
  reader.append(input);
  for (auto message = reader.next(); message && *message; message = reader.next())
    checkClangdAnswer((**message)["result"]);
  checkClangdAnswer(QJsonDocument::fromJson(input)["result"]);
}

}  // namespace kernelpad::fuzz
