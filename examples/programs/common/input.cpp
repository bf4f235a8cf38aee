#include "common/input.hpp"

#include "common/status.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <streambuf>

namespace programs {

/// zlib passes plain files through, and reads large requests straight into the caller's memory.
class GzipBuffer : public std::streambuf {
 public:
  GzipBuffer(int descriptor, std::string name)
      : name_(std::move(name)),
        can_seek_(lseek(descriptor, 0, SEEK_CUR) >= 0),
        file_(gzdopen(descriptor, "rb"), gzclose) {
    if (!file_) throw std::bad_alloc();
    gzbuffer(file_.get(), 1U << 16U);
  }

  std::string_view lookahead() {
    if (gptr() == egptr()) underflow();
    return {gptr(), egptr()};
  }

 protected:
  int_type underflow() override {
    setg(ahead_.data(), ahead_.data(), ahead_.data() + read(ahead_.data(), std::ssize(ahead_)));
    return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
  }

  std::streamsize xsgetn(char* to, std::streamsize count) override {
    const std::streamsize buffered = std::min<std::streamsize>(count, egptr() - gptr());
    std::copy_n(gptr(), buffered, to);
    gbump(static_cast<int>(buffered));
    return buffered + read(to + buffered, count - buffered);
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    if (!can_seek_ || from != std::ios::cur || offset != 0) return -1;
    return gztell(file_.get()) - (egptr() - gptr());
  }

  pos_type seekpos(pos_type position, std::ios::openmode /*mode*/) override {
    setg(nullptr, nullptr, nullptr);
    return gzseek(file_.get(), position, SEEK_SET);
  }

 private:
  std::streamsize read(char* to, std::streamsize count) {
    const std::size_t got = gzfread(to, 1, static_cast<std::size_t>(count), file_.get());
    int code = Z_OK;
    const std::string_view message = gzerror(file_.get(), &code);
    if (code != Z_OK) {
      lode::detail::fail(code == Z_ERRNO ? "" : "the gzip data is damaged: ",
                         message.substr(message.find(": ") + 2));
    }
    show_status(formatted("{} MB of {}", gztell(file_.get()) / 1'000'000, name_));
    return static_cast<std::streamsize>(got);
  }

  std::string name_;
  bool can_seek_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::array<char, Input::most_ahead> ahead_{};
};

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : path), stream_(nullptr) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) lode::detail::fail_on_file("read", name_);
  buffer_ = std::make_unique<GzipBuffer>(descriptor, name_);
  stream_.rdbuf(buffer_.get());
}

Input::~Input() = default;

bool Input::at_end() { return buffer_->lookahead().empty(); }

std::string_view Input::first_bytes(std::size_t most) {
  return buffer_->lookahead().substr(0, most);
}

}  // namespace programs
