#include "core/source/proposed_views.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// "uchar4" for the channels (8, 8, 8, 8, cudaChannelFormatKindUnsigned); else empty.
QString elementOfChannels(const std::vector<Tokens>& parts) {
  if (parts.size() != 5) return {};
  const auto count = std::ranges::count_if(std::span(parts).first(4),
                                           [](Tokens bits) { return spell(bits) != "0"; });
  const QByteArray kind = spell(parts[4]);
  static const QMap<QByteArray, QString> kIntegers{{"8", "char"}, {"16", "short"}, {"32", "int"}};
  QString scalar = kIntegers.value(spell(parts[0]));
  if (kind.endsWith("Float")) scalar = scalar == "int" ? "float" : "";
  if (scalar.isEmpty()) return {};
  const bool isUnsigned = kind.endsWith("Unsigned");
  return count > 1 ? (isUnsigned ? "u" : "") + scalar + QString::number(count)
                   : (isUnsigned ? "unsigned " : "") + scalar;
}

QString elementOfMap(const QString& type) {
  static const QMap<QString, QString> kTypes{{"UINT8", "unsigned char"},
                                             {"UINT16", "unsigned short"},
                                             {"UINT32", "unsigned"},
                                             {"INT32", "int"},
                                             {"UINT64", "unsigned long long"},
                                             {"INT64", "long long"},
                                             {"FLOAT16", "__half"},
                                             {"BFLOAT16", "__nv_bfloat16"},
                                             {"FLOAT32", "float"},
                                             {"TFLOAT32", "float"},
                                             {"FLOAT64", "double"}};
  return kTypes.value(type.section("DATA_TYPE_", 1).remove("_FTZ"));
}

class ViewProposer {
 public:
  ViewProposer(ProposedLines& lines, const KernelHabits& habits, const HandleParameter& parameter)
      : lines_(lines), habits_(habits), parameter_(parameter), buffer_{parameter.name + "_data"} {}

  QString propose() {
    const HostVariable handle = lines_.host.originOf(parameter_.given);
    if (lines_.viewOfHandle.contains(handle.key)) return lines_.viewOfHandle[handle.key];
    findCreation(handle);
    const QStringList options =
        parameter_.kind == ViewKind::TensorMap ? describeMap() : describeImage();
    // Two handles are not one view merely because one function makes both.
    if (!madeForIt_) buffer_.origin = {};
    const QString value = (QStringList{lines_.addBuffer(buffer_).name} + options).join(", ");
    if (!guessed_.isEmpty()) remarks_.prepend("a guess at its " + guessed_.join(", "));
    constexpr std::array kWords{"texture", "surface", "tensormap"};
    QString name = lines_.addView(kWords.at(static_cast<size_t>(parameter_.kind)), parameter_.name,
                                  value, remarks_.join("; "));
    if (!handle.key.isEmpty()) lines_.viewOfHandle.insert(handle.key, name);
    return name;
  }

 private:
  bool isCreation(const HostCall& call) const {
    if (parameter_.kind == ViewKind::TensorMap) return encodesTensorMap(call);
    return call.place.token->text == (parameter_.kind == ViewKind::Texture
                                          ? "cudaCreateTextureObject"
                                          : "cudaCreateSurfaceObject");
  }

  void findCreation(const HostVariable& handle) {
    // A tensor map may have been copied to the device.
    QByteArrayList keys{handle.key};
    for (const HostCall& call : lines_.calls) {
      if (call.place.token->text.starts_with("cudaMemcpy") &&
          lines_.host.originOf(call.argument(0)).key == handle.key)
        keys.append(lines_.host.originOf(call.argument(1)).key);
    }
    keys.removeAll(QByteArray());
    for (const HostCall& call : lines_.calls) {
      if (!isCreation(call) || !keys.contains(lines_.host.variableOf(call.argument(0)).key))
        continue;
      creation_ = call;
      madeForIt_ = true;
      return;
    }
    int triesLeft = 200;
    for (const Source& source : lines_.set.sources()) {
      for (const Token& token : source.code) {
        const bool mayCreate = token.text.starts_with("cudaCreate") ||
                               token.text.find("ncode") != std::string_view::npos;
        const auto call = mayCreate && --triesLeft >= 0 ? callAt({&source, &token}) : std::nullopt;
        if (!call || !isCreation(*call)) continue;
        const bool same = keys.contains(lines_.host.variableOf(call->argument(0)).key);
        if (!creation_ || (same && !madeForIt_)) creation_ = call;
        madeForIt_ = madeForIt_ || same;
      }
    }
    if (creation_ && !madeForIt_)
      remarks_.append(
          QString("a guess from line %1")
              .arg(creation_->place.source->file.lineAt(creation_->place.token->offset)));
  }

  /// What was last assigned to a member of one of the creation's arguments.
  HostExpression member(size_t argument, std::string_view name) const {
    if (!creation_) return {};
    const Tokens code = creation_->place.codeBefore();
    const Tokens whole = withoutCasts(creation_->argument(argument).tokens);
    for (size_t at = code.size(); !whole.empty() && at-- > 0;) {
      const Tokens path = code.subspan(at, pathLength(code.subspan(at), true));
      if (code[at].text != whole.back().text || path.empty()) continue;
      const Tokens value = assignedAt(code, at + path.size());
      if (!value.empty() && mentions(path.subspan(1), {name}))
        return {value, creation_->place.at(code[at])};
      // A description is cleared, or declared, before it is filled in.
      if (at > 2 && (code[at - 1].isIdentifier() || code[at - 3].text == "memset")) {
        const Tokens listed = lastAssigned(value, {".", name});
        return {listed, creation_->place.at(code[at])};
      }
    }
    return {};
  }

  /// The enumerator that an expression is, or that its variable was given.
  QString enumerator(HostExpression expression) {
    for (int hop = 0; hop < 4 && expression.tokens.size() == 1; ++hop) {
      const Token& name = expression.tokens[0];
      const std::optional<HostCall> call =
          expression.place.caller ? callAt(*expression.place.caller) : std::nullopt;
      const Tokens assigned = lastAssigned(expression.place.codeBefore(), {name.text});
      const Tokens passed =
          call ? argumentFor(name, *expression.place.function(), *call) : Tokens();
      if (!passed.empty()) {
        expression = {passed, call->place};
      } else if (!assigned.empty()) {
        expression.tokens = assigned;
      }
    }
    const QString text = spell(expression.tokens);
    if (!text.isEmpty() &&
        !matchesPattern(text, R"(^(\w+::)?(cuda[A-Z]\w+|CU_\w+|true|false|0|1)$)") &&
        !guessed_.contains("options"))
      guessed_.append("options");
    return text;
  }

  /// They are innermost first in host code. Empty unless all are known.
  QStringList extentsOf(const std::vector<HostExpression>& sizes) {
    QStringList extents;
    for (const HostExpression& size : sizes) {
      const std::optional<QString> value = lines_.valueOf(size);
      if (!value || lines_.varies(*value)) return {};
      if (*value != "0") extents.prepend(*value);
    }
    return extents;
  }

  /// A list in braces, or the arguments of a call such as make_cudaExtent().
  QStringList extentsIn(const HostExpression& list) {
    std::vector<Tokens> parts = elementsOf(list);
    const Tokens made = list.tokens.size() == 1
                            ? lastAssigned(list.place.codeBefore(), {list.tokens[0].text})
                            : list.tokens;
    if (parts.empty() && made.size() > 2 && made[1].text == "(")
      parts = splitAtCommas(insideBrackets(made, 1));
    std::vector<HostExpression> sizes;
    sizes.reserve(parts.size());
    for (const Tokens part : parts) sizes.push_back({part, list.place});
    return extentsOf(sizes);
  }

  QString elementOfFormat(HostExpression format) {
    if (format.tokens.empty()) return {};
    if (!mentions(format.tokens, {"cudaCreateChannelDesc"}))
      format.tokens = lastAssigned(format.place.codeBefore(), {format.tokens.back().text});
    const auto call =
        format.tokens.empty() ? std::nullopt : callAt(format.place.at(format.tokens[0]));
    if (!call) return {};
    if (call->templateArguments.empty()) return elementOfChannels(call->arguments);
    return lines_.valueOf({call->templateArguments[0], call->place}).value_or("");
  }

  /// Fills in what the host code shows of a texture's or a surface's memory.
  void readResource() {
    HostExpression memory = member(1, "array");
    if (memory.tokens.empty()) memory = member(1, "devPtr");
    buffer_.origin = lines_.host.originOf(memory);
    buffer_.element = elementOfFormat(member(1, "desc"));
    buffer_.extents = extentsOf({member(1, "width"), member(1, "height")});
    const HostCall* made = lines_.allocationOf(buffer_.origin);
    if (made != nullptr && made->place.token->text.ends_with("Array")) {
      buffer_.element = elementOfFormat(made->argument(1));
      std::vector<HostExpression> sizes{made->argument(2)};
      if (made->arguments.size() > 3) sizes.push_back(made->argument(3));
      buffer_.extents =
          made->place.token->text == "cudaMallocArray" ? extentsOf(sizes) : extentsIn(sizes[0]);
    }
    linearBytes_ = lines_.valueOf(member(1, "sizeInBytes")).value_or("");
  }

  QStringList textureOptions() {
    if (!creation_) guessed_.append("options");
    const auto isSet = [this](std::string_view name, const char* pattern) {
      return matchesPattern(enumerator(member(2, name)), pattern);
    };
    const bool normalized = isSet("normalizedCoords", "^(true|1)$");
    const QString mode = enumerator(member(2, "addressMode"));
    // Without normalised coordinates a GPU clamps in place of these two. Zero stands for wrap.
    QString addressing = normalized && !mode.contains("Clamp") ? "wrap" : "clamp";
    if (normalized && mode.contains("Mirror")) addressing = "mirror";
    if (mode.contains("Border")) addressing = "border";
    QStringList options{isSet("filterMode", "Linear") ? "linear" : "point", addressing};
    if (normalized) options.append("normalized");
    if (isSet("readMode", "NormalizedFloat")) options.append("scaled");
    return options;
  }

  QStringList describeImage() {
    const bool texture = parameter_.kind == ViewKind::Texture;
    const KernelHabits::Fetch fetch =
        habits_.fetchThrough(parameter_.name, texture ? "tex" : "surf");
    readResource();
    QStringList options = texture ? textureOptions() : QStringList();
    if (buffer_.element.isEmpty()) {
      buffer_.element = fetch.type.isEmpty() ? "float" : parameter_.instantiate(fetch.type);
      if (fetch.type.isEmpty() || options.contains("scaled")) guessed_.append("type");
      if (options.contains("scaled"))
        buffer_.element =
            buffer_.element.back().isDigit() ? "uchar" + buffer_.element.right(1) : "unsigned char";
    }
    // A GPU reads floats as they are, whatever the mode.
    if (buffer_.element.startsWith("float")) options.removeAll("scaled");
    if (!linearBytes_.isEmpty() && !lines_.varies(linearBytes_))
      buffer_.extents = QStringList{elementsIn(linearBytes_, buffer_.element)};
    if (matchesPattern(fetch.function, "Layered|Cubemap"))
      remarks_.append("the kernel's " + fetch.function +
                      " needs a kind of texture that no line can make");
    if (buffer_.extents.isEmpty() || (fetch.rank > 0 && buffer_.extents.size() != fetch.rank)) {
      buffer_.extents = parameter_.extents(fetch.rank > 0 ? fetch.rank : 2);
      buffer_.guessed = true;
      guessed_.append("size");
    }
    buffer_.input = texture || !fetch.function.endsWith("write");
    return options;
  }

  QStringList describeMap() {
    const HostCall call = creation_.value_or(HostCall());
    const auto [tileType, tile] = habits_.sharedTile();
    buffer_.input = true;
    buffer_.origin = lines_.host.originOf(call.argument(3));
    buffer_.element = elementOfMap(enumerator(call.argument(1)));
    buffer_.extents = extentsIn(call.argument(4));
    QStringList box = extentsIn(call.argument(6));
    // The lists often have room for five dimensions.
    int rank = lines_.valueOf(call.argument(2)).value_or("").toInt();
    if (rank < 1 || rank > 5)
      rank = box.isEmpty() ? habits_.tensorRank() : static_cast<int>(box.size());
    if (buffer_.element.isEmpty()) {
      buffer_.element = tileType.isEmpty() ? "float" : parameter_.instantiate(tileType);
      guessed_.append("type");
    }
    if (buffer_.extents.size() < rank) {
      buffer_.extents = parameter_.extents(rank);
      guessed_.append("size");
    }
    if (box.size() < rank) {
      box = tile.size() >= rank ? parameter_.instantiate(tile.join('\n')).split('\n')
                                : QStringList(rank, "16");
      guessed_.append("box");
    }
    buffer_.extents = buffer_.extents.last(rank);
    QStringList options{"box(" + box.last(rank).join(", ") + ')'};
    static const QRegularExpression bytes(R"(SWIZZLE_(\d+)B)");
    const QString swizzle = bytes.match(enumerator(call.argument(9))).captured(1);
    if (!swizzle.isEmpty()) options.append("swizzle(" + swizzle + ')');
    if (!creation_) guessed_.append("swizzle");
    return options;
  }

  ProposedLines& lines_;
  const KernelHabits& habits_;
  const HandleParameter& parameter_;
  std::optional<HostCall> creation_;
  /// False if the creation is only that of some handle of this kind.
  bool madeForIt_ = false;
  ProposedBuffer buffer_;
  QString linearBytes_;
  /// What the host code does not show.
  QStringList guessed_;
  QStringList remarks_;
};

}  // namespace

QString proposeView(ProposedLines& lines, const KernelHabits& habits,
                    const HandleParameter& parameter) {
  return ViewProposer(lines, habits, parameter).propose();
}

}  // namespace kernelpad
