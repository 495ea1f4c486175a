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

  /// Converts to the type of the function pointer that it is given to.
  struct Symbol {
    void* address = nullptr;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  /// By its exact name. It is null if there is none.
  Symbol optional(const char* name) const;
  /// Likewise, but a missing one fails checkRequired(). A `newer` name is tried first.
  Symbol required(const char* name, const char* newer = nullptr);

  tl::expected<void, QString> checkRequired() const;

 private:
  void* handle_ = nullptr;
  QString path_;
  QStringList missing_;
};

}  // namespace kernelpad::cuda
