#include "core/engine/standalone/variant_code.h"

#include "core/engine/device/view.h"
#include "core/engine/standalone/standalone_text.h"

namespace kernelpad {
namespace {

constexpr qint64 kSharedBytesWithoutOptIn = 48 << 10;

QString makerOf(const ViewLine& view) { return "kernelpad_view_" + view.name.text; }

bool isSwappedItself(const Experiment& experiment, const ViewLine& view) {
  return experiment.slotsSwappedWith(view.name.text).size() > 1;
}

/// The memory that it shows, as an expression.
QString shownBy(const Experiment& experiment, const ViewLine& view) {
  return isSwappedItself(experiment, view) ? "kernelpad_shown_" + view.name.text + "()"
                                           : view.buffer.text;
}

class VariantWriter {
 public:
  VariantWriter(const StandaloneSubject& subject, qsizetype place)
      : subject_(subject),
        experiment_(subject.experiment),
        variant_(experiment_.variants[place]),
        described_(subject.program.variants[place]) {}

  QStringList write() {
    add(QString("kernelpad_bench.variant(%1, {%2}, kernelpad::TimedAs::%3, [&] {")
            .arg(stringLiteralOf(variant_.name.text), buffersGiven().join(", "), timedAs()));
    ++depth_;
    qsizetype launch = 0;
    qsizetype earlierOffset = variant_.steps.first().first.span.offset;
    for (const Step& step : variant_.steps) {
      declareLetsOfLoop(std::exchange(earlierOffset, step.first.span.offset),
                        step.first.span.offset);
      if (step.kind == Step::Kind::Launch) {
        const auto write = variant_.launches[launch].call ? &VariantWriter::writeCall
                                                          : &VariantWriter::writeLaunch;
        (this->*write)(variant_.launches[launch], described_.launches[launch]);
        ++launch;
      } else if (step.kind == Step::Kind::Swap) {
        writeSwap(step.first, step.second.value_or(step.first));
      } else if (step.kind == Step::Kind::Repeat) {
        writeRepeat(step);
      } else {
        close("}");
      }
    }
    close("});");
    return lines_;
  }

 private:
  void add(const QString& text) { lines_ << QString(2 * depth_, ' ') + text; }

  const char* timedAs() const {
    if (described_.hasCalls()) return "Calls";
    return variant_.graph ? "Graph" : "Launches";
  }

  void close(const QString& text) {
    --depth_;
    add(text);
  }

  QStringList buffersGiven() const {
    QByteArray named;
    for (qsizetype at = 0; at < variant_.launches.size(); ++at) {
      named += variant_.launches[at].arguments.text;
      for (const qint64 view : described_.launches[at].views)
        named += ' ' + experiment_.views[view].buffer.text + ' ';
    }
    QStringList given;
    for (const Storage* buffer : buffersNamedIn(named)) given << buffer->name.text;
    return given;
  }

  QList<const Storage*> buffersNamedIn(const QByteArray& text) const {
    const std::vector<Token> tokens = tokenize(text);
    QList<const Storage*> named;
    for (const Storage& storage : experiment_.storage) {
      if (storage.isBuffer() && mentions(tokens, {viewOf(storage.name.text)})) named << &storage;
    }
    return named;
  }

  void declareLetsOfLoop(qsizetype after, qsizetype before) {
    for (const Let& let : experiment_.lets) {
      const qsizetype offset = let.name.span.offset;
      if (let.isInLoop() && offset > after && offset < before) add(declarationOf(let));
    }
  }

  void writeRepeat(const Step& step) {
    const QString level = QString::number(depth_);
    add(QString("for (int kernelpad_turn_%1 = 0, kernelpad_turns_%1 = static_cast<int>(%2);")
            .arg(level, wordsOf(step.first)));
    add(QString("     kernelpad_turn_%1 < kernelpad_turns_%1; ++kernelpad_turn_%1) {").arg(level));
    ++depth_;
    if (step.second)
      add("[[maybe_unused]] const int " + step.second->text + " = kernelpad_turn_" + level + ';');
  }

  void writeSwap(const Fragment& one, const Fragment& other) {
    const QString form =
        experiment_.placeOfBuffer(one.text)
            ? "kernelpad_bench.swapBuffers(%1, %2);"
            : "kernelpad_bench.swapUntilReset(kernelpad_shown_%1, kernelpad_shown_%2);";
    add(form.arg(QString(one.text), QString(other.text)));
  }

  /// The compiler's name for a kernel has the template arguments that the launch left out.
  static QString addressOf(const LaunchLine& launch, const ProgramLaunch& described) {
    const bool whole = launch.kernel.text.contains('<') || !described.kernel.contains('<');
    return fromTop(whole ? wordsOf(launch.kernel) : described.kernel);
  }

  bool mayNeedOptIn(const ProgramLaunch& described) const {
    const Compilation& compilation = subject_.compilation;
    const auto kernel =
        std::ranges::find(compilation.kernels, described.symbol, &KernelInfo::symbol);
    if (kernel == compilation.kernels.end()) return false;
    const auto known = std::ranges::find(compilation.launches, described.line, &LaunchInfo::line);
    // What is known is of a loop's first turn, and of the file's own values.
    const bool varies = variant_.steps.size() > variant_.launches.size() || subject_.isCase();
    return known == compilation.launches.end() || varies ||
           known->dynamicSharedBytes +
                   kernel->resources.value_or(KernelResources()).staticSharedBytes >
               kSharedBytesWithoutOptIn;
  }

  void declareViews(const LaunchLine& launch, const ProgramLaunch& described) {
    const KernelTraits& traits = described.traits;
    const std::vector<Token> tokens = tokenize(launch.arguments.text);
    const std::vector<Tokens> arguments =
        splitAtCommas(Tokens(tokens).subspan(1, tokens.size() - 2));
    // Template arguments or a macro may hide which argument is which.
    const bool unclear = std::ranges::any_of(tokens, [&](const Token& token) {
      return token.text == "<" || subject_.sources.macros().find(token.text) != nullptr;
    });
    QByteArray written = unclear ? launch.arguments.text : QByteArray();
    for (const qint64 at : traits.writes.parameters) {
      if (at < std::ssize(arguments)) written += ' ' + spell(arguments[at]);
    }
    QByteArray everyBuffer;
    for (const ViewLine& view : experiment_.views) everyBuffer += view.buffer.text + ' ';
    const bool anyReached = traits.reads.fromTables || traits.writes.fromTables;
    for (const Storage* buffer :
         buffersNamedIn(launch.arguments.text + (anyReached ? everyBuffer : "")))
      add("kernelpad_arrays.reach(" + buffer->name.text + ");");
    for (const qint64 at : described.views) {
      const ViewLine& view = experiment_.views[at];
      const bool onlyRead = view.kind == ViewKind::Surface && !traits.writes.images;
      add(QString("[[maybe_unused]] const auto& %1 = %2.of(%3%4);")
              .arg(QString(view.name.text), makerOf(view), shownBy(experiment_, view),
                   onlyRead ? ", false" : ""));
    }
    for (const Storage* buffer : buffersNamedIn(traits.writes.fromTables ? everyBuffer : written))
      add("kernelpad_arrays.mayChange(" + buffer->name.text + ");");
  }

  /// A kernel needs the address of a tensor map's copy on the device.
  QString argumentsOf(const LaunchLine& launch) const {
    const std::vector<Token> tokens = tokenize(launch.arguments.text);
    Splices splices;
    for (size_t at = 1; at < tokens.size(); ++at) {
      for (const ViewLine& view : experiment_.views) {
        if (view.kind != ViewKind::TensorMap || tokens[at - 1].text != "&" ||
            tokens[at].text != viewOf(view.name.text))
          continue;
        splices[tokens[at - 1].offset] = {
            tokens[at].end() - tokens[at - 1].offset,
            (makerOf(view) + ".onDevice(" + shownBy(experiment_, view) + ')').toUtf8()};
      }
    }
    return wordsOf({spliced(launch.arguments.text, splices)});
  }

  void writeCall(const LaunchLine& call, const ProgramLaunch& described) {
    add("{");
    ++depth_;
    if (!experiment_.views.isEmpty()) declareViews(call, described);
    add("kernelpad::require(cudaDeviceSynchronize());");
    add(QString("kernelpad::finishCall(%1, (%2%3, kernelpad::CallStatus()));")
            .arg(stringLiteralOf(described.kernel.toUtf8()), fromTop(wordsOf(call.kernel)),
                 wordsOf(call.arguments)));
    close("}");
  }

  void writeLaunch(const LaunchLine& launch, const ProgramLaunch& described) {
    QString configuration = wordsOf(launch.configuration);
    const bool extended = launch.cooperative || launch.cluster;
    const bool optsIn =
        splitAtCommas(tokenize(launch.configuration.text)).size() > 2 && mayNeedOptIn(described);
    const bool namesSizes = extended || optsIn || variant_.graph;
    const bool hasViews = !experiment_.views.isEmpty();
    if (hasViews || namesSizes) {
      add("{");
      ++depth_;
    }
    if (hasViews) declareViews(launch, described);
    if (namesSizes) {
      add("const auto kernelpad_sizes = kernelpad::LaunchSizes(" + configuration + ");");
      configuration =
          "kernelpad_sizes.grid, kernelpad_sizes.block, kernelpad_sizes.sharedBytes, "
          "kernelpad_bench.stream()";
    }
    if (optsIn)
      add("kernelpad::allowShared(" + addressOf(launch, described) +
          ", kernelpad_sizes.sharedBytes);");
    if (extended) {
      add(QString("kernelpad::ExtendedLaunch(kernelpad_sizes, kernelpad_bench.stream())") +
          (launch.cooperative ? ".cooperative()" : "") +
          (launch.cluster ? ".cluster(dim3(" + wordsOf(*launch.cluster) + "))" : ""));
      add("    .of(" + addressOf(launch, described) + ')' + argumentsOf(launch) + ';');
    } else {
      add(fromTop(wordsOf(launch.kernel)) + "<<<" + configuration + ">>>" + argumentsOf(launch) +
          ';');
    }
    if (hasViews || namesSizes) close("}");
  }

  const StandaloneSubject& subject_;
  const Experiment& experiment_;
  const Variant& variant_;
  const ProgramVariant& described_;
  QStringList lines_;
  qsizetype depth_ = 1;
};

}  // namespace

QStringList codeOfView(const StandaloneSubject& subject, qsizetype view) {
  const ViewLine& line = subject.experiment.views[view];
  const ProgramView& described = subject.program.views[view];
  const QString maker = makerOf(line);
  const QString buffer = line.buffer.text;
  QStringList lines;
  if (line.kind == ViewKind::Texture) {
    const TextureOptions& options = described.texture;
    const auto truth = [](bool value) { return value ? "true" : "false"; };
    const ViewRequest request{.shape = subject.shapes[described.buffer], .texture = options};
    lines << QString("  kernelpad::Texture %1(kernelpad_arrays, {%2, %3, %4, %5}, %6);")
                 .arg(maker, QString::number(static_cast<int>(options.addressing)),
                      truth(options.linear), truth(options.normalized), truth(options.scaled),
                      truth(readsLinearMemory(request)));
  } else if (line.kind == ViewKind::Surface) {
    lines << "  kernelpad::Surface " + maker + "(kernelpad_arrays);";
  } else {
    QStringList box;
    for (const Fragment& size : line.box) box << "static_cast<long long>(" + wordsOf(size) + ')';
    lines << QString("  kernelpad::TensorMap %1(kernelpad_arrays, std::vector<long long>{%2}, %3);")
                 .arg(maker, box.join(", "), line.swizzle ? wordsOf(*line.swizzle) : "0");
  }
  if (isSwappedItself(subject.experiment, line))
    lines << "  std::function<void*()> kernelpad_shown_" + line.name.text + " = [&] { return " +
                 buffer + "; };";
  lines << QString(
               "  kernelpad_bench.offerView([&] { return reinterpret_cast<void*>(%1.%2(%3)); });")
               .arg(maker, line.kind == ViewKind::TensorMap ? "onDevice" : "of", buffer);
  return lines;
}

QStringList codeOfVariant(const StandaloneSubject& subject, qsizetype variant) {
  return VariantWriter(subject, variant).write();
}

}  // namespace kernelpad
