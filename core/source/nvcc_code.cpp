#include "core/source/nvcc_code.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>

#include "core/base/compiled_name.h"
#include "core/source/text_file.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

/// Such a kernel may need a selector put after it.
bool hasLaunchedKernel(const Source& source, const Experiment& experiment) {
  for (const Variant& variant : experiment.variants) {
    for (const LaunchLine& launch : variant.launches) {
      if (launch.call) continue;
      const std::vector<Token> callee = tokenize(launch.kernel.text);
      const auto named = [&](const ScannedKernel& kernel) {
        return mentions(callee, {viewOf(kernel.name)});
      };
      if (std::ranges::any_of(source.kernels, named)) return true;
    }
  }
  return false;
}

/// False if nvcc would not read from the disk what the set holds of a header, or must not.
bool servesFromDisk(const SourceSet& set, const Experiment& experiment) {
  for (const Source& source : set.sources()) {
    const auto isOdd = [](const Include& include) {
      return include.kind == Include::Kind::Unreadable ||
             (include.kind == Include::Kind::Local && include.source == 0);
    };
    if (std::ranges::any_of(source.includes, isOdd)) return false;
    if (&source == &set.sources()[0]) continue;
    const QString& path = source.file.name();
    const auto tunes = [&](const std::vector<Token>& line) {
      return tunedLineFor(line, experiment, {}).has_value();
    };
    if (compiledNameOf(path) != path || hasLaunchedKernel(source, experiment) ||
        std::ranges::any_of(source.hashLines, tunes) ||
        readFile(path, kMaxSourceBytes).value_or(QByteArray()) != source.file.text())
      return false;
  }
  return true;
}

/// NVRTC's prelude gives these names with no header, so a file may have come to rely on that.
QByteArray includesForPrelude(const SourceSet& set) {
  static const std::pair<QRegularExpression, const char*> kHeaders[] = {
      {QRegularExpression(R"(\b(?:u?int(?:\d+|ptr|max)_t|U?INT\d+_(?:MAX|MIN|C)|SIZE_MAX)\b)"),
       "#include <stdint.h>\n"},
      {QRegularExpression(
           R"(\b(?:FLT|DBL)_(?:(?:MAX|MIN)(?:_EXP)?|EPSILON|(?:MANT_)?DIG|RADIX)\b)"),
       "#include <float.h>\n"}};
  NameSet declared;
  for (const Source& source : set.sources()) {
    for (const Declaration& declaration : source.outline.declarations)
      declared.insert(declaration.names.begin(), declaration.names.end());
  }
  QByteArray includes;
  for (const auto& [pattern, line] : kHeaders) {
    bool used = false;
    bool own = false;
    for (const Source& source : set.sources()) {
      for (const auto& match : pattern.globalMatch(QString::fromLatin1(source.file.text()))) {
        const QByteArray name = match.captured().toLatin1();
        used = true;
        own = own || declared.contains(viewOf(name)) || set.macros().find(viewOf(name)) != nullptr;
      }
    }
    if (used && !own) includes += line;
  }
  return includes;
}

class NvccWriter {
 public:
  NvccWriter(const SourceSet& set, const Experiment& experiment, DeviceCode code, HostCode hostCode)
      : set_(set),
        experiment_(experiment),
        code_(std::move(code)),
        whole_(hostCode == HostCode::Kept),
        inPlace_(whole_ && servesFromDisk(set, experiment)) {}

  DeviceCode write() {
    code_.headers.clear();
    code_.leadingIncludes.clear();
    code_.standard = experiment_.options.standard;
    // The host's own headers have the rest.
    QByteArrayList standIns = whole_ ? QByteArrayList() : code_.standIns.split('\n');
    standIns.removeIf([](const QByteArray& line) { return !line.startsWith("#include"); });
    code_.standIns = includesForPrelude(set_) + standIns.join('\n') + '\n';
    code_.text = textOf(0);
    QCryptographicHash onDisk(QCryptographicHash::Sha1);
    for (size_t index = 0; index < set_.sources().size(); ++index) {
      const SourceFile& file = set_.sources()[index].file;
      if (index > 0) onDisk.addData(file.text());
      if (inPlace_ || !isIncluded(index)) continue;
      code_.headers.insert(copyName(index), "#line 1 \"" + compiledNameOf(file.name()).toUtf8() +
                                                "\"\n" + textOf(index) + '\n');
    }
    // So that the code differs when a header does.
    code_.standIns +=
        "// " + onDisk.result().toHex() + '\n' + stampOfLibraries(set_.libraryFolders());
    return code_;
  }

 private:
  static QByteArray copyName(size_t index) {
    return DeviceCode::kLocalHeaderPrefix + QByteArray::number(index);
  }

  bool isIncluded(size_t index) const {
    return index > 0 || std::ranges::any_of(set_.sources(), [](const Source& source) {
             return std::ranges::any_of(source.includes, [](const Include& include) {
               return include.kind == Include::Kind::Local && include.source == 0;
             });
           });
  }

  QByteArray textOf(size_t index) {
    const Source& source = set_.sources()[index];
    Splices splices;
    const auto replace = [&](SourceSpan span, const QByteArray& words) {
      const qsizetype lineEnds = source.file.textOf(span).count('\n');
      splices[span.offset] = {span.length, words + QByteArray(lineEnds, '\n')};
    };
    const Tokens tokens = source.file.tokens();
    const QList<SourceSpan> setAside = whole_ ? QList<SourceSpan>() : code_.blanked.value(index);
    for (const SourceSpan span : setAside) {
      for (auto token = std::ranges::lower_bound(tokens, span.offset, {}, &Token::offset);
           token != tokens.end() && token->offset < span.end(); ++token) {
        if (!token->preprocessor && token->kind != Token::Kind::Comment)
          replace(spanOf({&*token, 1}), QByteArray(token->end() - token->offset, ' '));
      }
    }
    for (const std::vector<Token>& line : source.hashLines) {
      if (const auto tuned = tunedLineFor(line, experiment_, code_.lateTunes))
        replace(spanOf(line), *tuned);
    }
    for (const Include& include : source.includes) {
      const auto holds = [&](SourceSpan span) { return span.contains(include.span.offset); };
      if (std::ranges::any_of(setAside, holds)) {
        replace(include.span, {});
      } else if (const std::optional<QByteArray> line = lineFor(include, source)) {
        replace(include.span, *line);
      }
    }
    return spliced(source.file.text(), splices);
  }

  /// Absent if the line stays as it is.
  std::optional<QByteArray> lineFor(const Include& include, const Source& source) {
    const auto including = [](const QByteArray& name) { return "#include \"" + name + '"'; };
    if (include.kind == Include::Kind::Local) {
      return including(inPlace_ ? set_.sources()[include.source].file.name().toUtf8()
                                : copyName(include.source));
    }
    if (include.kind == Include::Kind::Unreadable)
      return "#error \"" + compiledNameOf(include.name).toUtf8() + '"';
    if (include.kind != Include::Kind::Missing && include.kind != Include::Kind::Host) return {};
    if (!whole_ && isTorchHeader(include.name)) return QByteArray();
    // From the folder that nvcc works in, it would lead among other people's files.
    const bool climbs = include.name.contains("../");
    const QByteArray name =
        compiledNameOf(climbs ? QFileInfo(source.file.name()).absoluteDir().filePath(include.name)
                              : include.name)
            .toUtf8();
    if (whole_) return climbs ? std::optional(including(name)) : std::nullopt;
    const QByteArray optional = DeviceCode::kLocalHeaderPrefix + QByteArray("optional-") +
                                QByteArray::number(code_.headers.size());
    code_.headers.insert(optional,
                         "#if __has_include(\"" + name + "\")\n" + including(name) + "\n#endif\n");
    return including(optional);
  }

  const SourceSet& set_;
  const Experiment& experiment_;
  DeviceCode code_;
  bool whole_;
  /// nvcc finds and reads the user's headers itself, and is given no copies.
  bool inPlace_;
};

}  // namespace

DeviceCode codeForNvcc(const SourceSet& set, const Experiment& experiment,
                       const DeviceCode& forNvrtc, HostCode hostCode) {
  return NvccWriter(set, experiment, forNvrtc, hostCode).write();
}

}  // namespace kernelpad
