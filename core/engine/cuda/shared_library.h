#pragma once

#include <tl/expected.hpp>

#include <QStringList>

namespace kernelpad::cuda {

/// A library loaded at run time. It is never unloaded: NVIDIA's keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Takes a path, or a bare name for the system's loader. The error is the loader's reason.
  static tl::expected<SharedLibrary, QString> open(const QString& name);

  /// The file that was really loaded.
  const QString& path() const { return path_; }

  /// Binds a symbol by its exact name, and leaves `function` null if there is none.
  template <class Function>
  bool bindOptional(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
    return function != nullptr;
  }

  /// Likewise, but a missing one fails checkRequired().
  template <class Function>
  void bindRequired(Function*& function, const char* symbol) {
    if (!bindOptional(function, symbol)) missing_.append(symbol);
  }

  tl::expected<void, QString> checkRequired() const;

 private:
  void* find(const char* symbol) const;

  void* handle_ = nullptr;
  QString path_;
  QStringList missing_;
};

}  // namespace kernelpad::cuda
