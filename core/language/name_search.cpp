#include "core/language/name_search.h"

#include <set>

#include "core/source/input_files.h"
#include "core/source/name_clashes.h"
#include "core/source/name_places.h"

namespace kernelpad {
namespace {

/// clangd reads each with all its headers.
constexpr qsizetype kMostSearchedFiles = 16;

qsizetype offsetOfPlace(const SourceFile& file, int line, int column) {
  const SourceSpan span = file.lineSpan(line);
  const std::u32string before =
      QString::fromUtf8(file.textOf(span)).toStdU32String().substr(0, std::max(0, column - 1));
  return span.offset + QString::fromStdU32String(before).toUtf8().size();
}

QList<NamePlace> placesAt(const SourceFile& file, const QList<qsizetype>& offsets) {
  QList<NamePlace> places;
  for (const qsizetype offset : offsets) {
    const Diagnostic place = file.diagnostic({offset, 1}, {});
    places.append({file.name(), place.line.value_or(1), place.column.value_or(1)});
  }
  return places;
}

/// The files in which a name can mean the same, and what their tokens say of it.
class Neighbourhood {
 public:
  /// Null if the question is about no name.
  static std::shared_ptr<Neighbourhood> of(const CodeQuestion& question, const QStringList& cuda) {
    const SourceFile file(question.file.name, question.file.text);
    const std::optional<NameUse> use =
        nameAt(file, offsetOfPlace(file, question.line, question.column));
    return use ? std::make_shared<Neighbourhood>(question, *use, cuda) : nullptr;
  }

  Neighbourhood(const CodeQuestion& question, NameUse use, const QStringList& cuda)
      : question_(question), use_(std::move(use)) {
    const QList<CodeFile> open = QList{question.file} + question.others;
    QList<HeaderText> kept;
    for (const CodeFile& file : open) kept.append({file.name, QString::fromUtf8(file.text)});
    for (const CodeFile& file : open) {
      if (&file != open.constData() && !file.text.contains(use_.name)) continue;
      const SourceFile source(file.name, file.text);
      QList<Diagnostic> ignored;
      const SourceSet& set = sets_.emplace_back(
          source,
          IncludeFolders{
              inputFoldersOf(file.name, parseExperiment(source, ignored), file.includeFolders),
              cuda},
          kept);
      if (sets_.size() == 1 ||
          std::ranges::any_of(set.sources(), std::bind_front(&Neighbourhood::has, this)))
        add(set);
    }
  }

  const QByteArray& name() const { return use_.name; }
  const SourceFile& own() const { return sources_.first()->file; }

  /// Of a name that //> lines or the preprocessor define; else empty.
  QList<NamePlace> plainDefinitions() const {
    if (const auto declared = use_.inLine ? declarationInLines(own(), name()) : std::nullopt)
      return placesAt(own(), {*declared});
    return inAll([&](const Source& source) { return macroDefinitions(source.file, name()); });
  }

  /// Of such a name, or of another one in its place.
  QList<NamePlace> plainUses(const QByteArray& word) const {
    if (use_.inLine && declarationInLines(own(), name()))
      return placesAt(own(), usesInLines(own(), word));
    return inAll([&](const Source& source) {
      return usesInLines(source.file, word) + usesInCode(source.file, word);
    });
  }

  QList<NamePlace> outerOnes() const {
    return inAll([&](const Source& source) { return outerDeclarations(source, name()); });
  }

  /// Adds the places of //> lines to those in code. Tokens cannot tell namesakes apart there, so
  /// with one about, a rename is refused.
  Result<QList<NamePlace>> withUsesByLines(const QList<NamePlace>& inCode, bool renaming) const {
    const std::set<NamePlace> known(inCode.begin(), inCode.end());
    const auto isKnown = [&](const NamePlace& place) { return known.contains(place); };
    const bool outer = std::ranges::any_of(outerOnes(), isKnown);
    if (!outer && std::ranges::none_of(inTypes(), isKnown)) return inCode;
    const QList<NamePlace> inLines = inAll([&](const Source& source) {
      if (!outer) return memberUsesInLines(source.file, name());
      return declarationInLines(source.file, name()) ? QList<qsizetype>()
                                                     : usesInLines(source.file, name());
    });
    // CUDA's vectors have members of these names too.
    const bool alone = outer ? std::ranges::all_of(outerOnes(), isKnown)
                             : std::ranges::all_of(inTypes(), isKnown) &&
                                   !QByteArrayList{"x", "y", "z", "w"}.contains(name());
    if (alone || inLines.isEmpty() || !renaming) return inCode + inLines;
    return usageProblem(
        QString("Several things are named %1, and the //> line on line %2 may mean any of them.")
            .arg(QString(name()), QString::number(inLines.first().line)),
        "Change that line first.");
  }

  /// Refuses a name that would change what the code means.
  Result<FoundName> checked(const FoundName& found, const QString& newName) const {
    for (const Source* source : newName.isEmpty() ? QList<const Source*>() : sources_) {
      QList<qsizetype> offsets;
      for (const NamePlace& place : found.places) {
        if (place.file == source->file.name())
          offsets.append(offsetOfPlace(source->file, place.line, place.column));
      }
      for (const SourceSet& set : sets_) {
        const auto isIt = [&](const Source& each) {
          return each.file.name() == source->file.name();
        };
        if (offsets.isEmpty() || std::ranges::none_of(set.sources(), isIt)) continue;
        const QString clash = clashOf(name(), newName.toUtf8(), set, *source, offsets);
        if (!clash.isEmpty()) return usageProblem(clash);
      }
    }
    return found;
  }

  /// For clangd, at a place in code. Absent if a //> line names what no code here declares.
  std::optional<CodeQuestion> questionInCode() const {
    const QList<NamePlace> declared = use_.inLine ? outerOnes() : QList<NamePlace>();
    if (use_.inLine && declared.isEmpty()) return std::nullopt;
    const NamePlace place = declared.value(0, {own().name(), question_.line, question_.column});
    CodeQuestion asked{.line = place.line, .column = place.column};
    for (const Source* source : sources_) {
      const CodeFile file{source->file.name(), source->file.text(), question_.file.includeFolders,
                          question_.file.target};
      (file.name == place.file ? asked.file : asked.others.emplace_back()) = file;
    }
    return asked;
  }

  /// In order, and each once. A place that does not spell the name is left out, such as that of a
  /// macro that expands to it.
  FoundName found(QList<NamePlace> places) const {
    std::ranges::sort(places, std::less());
    places.erase(std::ranges::unique(places).begin(), places.end());
    FoundName result{name()};
    for (const Source* source : sources_) {
      const SourceFile& file = source->file;
      const QList<qsizetype> all =
          usesInCode(file, name()) + usesInLines(file, name()) + memberUsesInLines(file, name());
      const QSet<qsizetype> offsets(all.begin(), all.end());
      for (const NamePlace& place : std::as_const(places)) {
        if (place.file != file.name() ||
            !offsets.contains(offsetOfPlace(file, place.line, place.column)))
          continue;
        result.places.append(place);
        result.texts[file.name()] = file.text();
      }
    }
    return result;
  }

  QString caveatOn(const FoundName& found, const LanguageClient* client) const {
    QStringList sentences;
    for (const NamePlace& place :
         inAll([&](const Source& source) { return usesInCode(source.file, name()); })) {
      if (client == nullptr || !client->isLeftOut(place.file, place.line)) continue;
      sentences
          << QString(
                 "An #if leaves out line %1 of %2, which has the name too and was not searched.")
                 .arg(QString::number(place.line), QFileInfo(place.file).fileName());
      break;
    }
    for (const NamePlace& place : client != nullptr ? inMacros() : QList<NamePlace>()) {
      if (found.places.contains(place)) continue;
      sentences << QString("The macro on line %1 of %2 has the name too, and was left out.")
                       .arg(QString::number(place.line), QFileInfo(place.file).fileName());
      break;
    }
    if (found.texts.size() > 1 || (!found.places.isEmpty() && !own().name().endsWith(".cu")))
      sentences << "Files that include the header and are not open were not searched.";
    return sentences.join(' ');
  }

 private:
  /// Where it stands in a struct or a class, outside the bodies and the parameters of its methods.
  QList<NamePlace> inTypes() const {
    return inAll([&](const Source& source) {
      QList<qsizetype> offsets;
      for (const Declaration& declaration : source.outline.declarations) {
        if (declaration.parameters || !mentions(declaration.tokens, {"struct", "class", "union"}))
          continue;
        int depth = 0;
        for (const Token& token : declaration.tokens) {
          depth += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
          if (depth == 1 && token.text == viewOf(name())) offsets.append(token.offset);
        }
      }
      return offsets;
    });
  }

  QList<NamePlace> inMacros() const {
    return inAll([&](const Source& source) {
      QList<qsizetype> offsets;
      for (const auto& [macro, offset] : usesInMacros(source, name())) offsets.append(offset);
      return offsets;
    });
  }

  bool has(const Source& source) const {
    return std::ranges::any_of(sources_, [&](const Source* known) {
      return known->file.name() == source.file.name() ||
             (QFileInfo(source.file.name()).isAbsolute() && QFileInfo::exists(source.file.name()) &&
              QFileInfo(known->file.name()) == QFileInfo(source.file.name()));
    });
  }

  void add(const SourceSet& set) {
    for (const Source& source : set.sources()) {
      if (!has(source) && source.file.text().contains(name())) sources_.append(&source);
    }
  }

  template <class Find>
  QList<NamePlace> inAll(const Find& find) const {
    QList<NamePlace> places;
    for (const Source* source : sources_) places += placesAt(source->file, find(*source));
    return places;
  }

  CodeQuestion question_;
  NameUse use_;
  std::deque<SourceSet> sets_;
  /// Those of the sets that have the name. The question's own is the first.
  QList<const Source*> sources_;
};

tl::unexpected<Problem> noNameThere() { return usageProblem("Put the caret on a name first."); }

Result<FoundName> plainUsesIn(const Neighbourhood& near, const QString& newName) {
  if (!newName.isEmpty() && !near.plainUses(newName.toUtf8()).isEmpty())
    return usageProblem(newName + " is in use already.");
  FoundName found = near.found(near.plainUses(near.name()));
  found.caveat = near.caveatOn(found, nullptr);
  return near.checked(found, newName);
}

/// clangd's own words are clauses, some with a heading.
Problem inPlainWords(Problem refusal, const QString& name) {
  if (refusal.cause != Problem::Cause::Usage) return refusal;
  const QString why = refusal.message.section(": ", 1);
  refusal.message = name + " cannot be renamed: " + (why.isEmpty() ? refusal.message : why) + '.';
  if (why.contains("not a supported kind"))
    refusal.message = name + " cannot be renamed: it is a library's, a namespace or an operator.";
  return refusal;
}

}  // namespace

QString nameAskedAbout(const CodeQuestion& question) {
  const SourceFile file(question.file.name, question.file.text);
  return nameAt(file, offsetOfPlace(file, question.line, question.column)).value_or(NameUse()).name;
}

void findDefinitions(LanguageClient& client, const CodeQuestion& question, const NameAnswer& done) {
  const auto near = Neighbourhood::of(question, client.cudaFolders());
  QList<NamePlace> plain = near ? near->plainDefinitions() : QList<NamePlace>();
  const std::optional<CodeQuestion> inCode = near ? near->questionInCode() : question;
  if (near && plain.isEmpty() && (!inCode || inCode->line != question.line))
    plain = near->outerOnes();
  if (!plain.isEmpty() || !inCode) {
    done(near->found(plain));
    return;
  }
  // With no name, it may be the file of an #include.
  CodeQuestion asked = *inCode;
  asked.others.removeIf([&](const CodeFile& other) { return !question.others.contains(other); });
  if (!near) asked.others.clear();
  client.definitions(asked, [near, done](const Result<QList<NamePlace>>& places) {
    if (!places && near && !near->outerOnes().isEmpty()) {
      done(near->found(near->outerOnes()));
    } else if (!near && (!places || places->isEmpty())) {
      done(noNameThere());
    } else {
      done(places.map([&](const QList<NamePlace>& found) {
        return FoundName{near ? near->name() : QByteArray(), found};
      }));
    }
  });
}

void findUses(LanguageClient& client, const CodeQuestion& question, const QString& newName,
              const NameAnswer& done) {
  const auto near = Neighbourhood::of(question, client.cudaFolders());
  const QByteArray wanted = newName.toUtf8();
  const std::vector<Token> tokens = tokenize(wanted);
  const std::optional<CodeQuestion> inCode = near ? near->questionInCode() : std::nullopt;
  if (!near) {
    done(noNameThere());
  } else if (!wanted.isEmpty() &&
             (tokens.size() != 1 || !tokens[0].isIdentifier() || tokens[0].bytes() != wanted)) {
    done(usageProblem("A name has only letters, digits and _, and starts with no digit."));
  } else if (!near->plainDefinitions().isEmpty()) {
    done(plainUsesIn(*near, newName));
  } else if (!inCode) {
    done(usageProblem(near->name() + " is not defined in this file or its headers."));
  } else if (inCode->others.size() >= kMostSearchedFiles) {
    done(usageProblem(QString("%1 stands in more than %2 files, which is too many to search.")
                          .arg(QString(near->name()), QString::number(kMostSearchedFiles))));
  } else {
    client.uses(
        *inCode, near->name(), newName, [=, &client](const Result<QList<NamePlace>>& places) {
          if (!places) {
            done(tl::unexpected(newName.isEmpty() ? places.error()
                                                  : inPlainWords(places.error(), near->name())));
            return;
          }
          done(near->withUsesByLines(*places, !newName.isEmpty())
                   .and_then([&](const QList<NamePlace>& all) {
                     FoundName found = near->found(all);
                     found.caveat = near->caveatOn(found, &client);
                     return near->checked(found, newName);
                   }));
        });
  }
}

}  // namespace kernelpad
