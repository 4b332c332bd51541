// ---- The trace file on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

namespace poolproof {
namespace {
namespace os {

int file;
struct stat fileAsOpened;

Opening claimFile() {
    if (fstat(file, &fileAsOpened) != 0 || !S_ISREG(fileAsOpened.st_mode)) return kNotATrace;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return kInUse;
    char magic[kMagicSize] = {};
    ssize_t size = pread(file, magic, kMagicSize, 0);
    if (size != 0 && memcmp(magic, kMagic, kMagicSize) != 0) return kNotATrace;
    return ftruncate(file, 0) == 0 ? kOpened : kCannotOpen;
}

Opening openFile(const char* path) {
    int first = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (first < 0) return kCannotOpen;
    // If a standard stream is closed, what the game prints must not land in the trace.
    file = fcntl(first, F_DUPFD_CLOEXEC, 3);
    close(first);
    Opening opening = file < 0 ? kCannotOpen : claimFile();
    if (opening != kOpened) close(file);
    return opening;
}

// Takes the disk space now, because a write to a mapping that finds none raises SIGBUS.
bool growFile(uint64_t from, uint64_t to) {
    struct rlimit limit;  // passing it would raise SIGXFSZ
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && to > limit.rlim_cur) return false;
    struct stat now;  // the game may have closed the descriptor and opened something else
    if (fstat(file, &now) != 0 || now.st_ino != fileAsOpened.st_ino || now.st_dev != fileAsOpened.st_dev) return false;
#if defined(__linux__)
    int error;
    do error = posix_fallocate(file, static_cast<off_t>(from), static_cast<off_t>(to - from));
    while (error == EINTR);
    if (error != EOPNOTSUPP) return error == 0;
#endif
    static const char zeros[4096] = {};
    while (from < to) {
        size_t size = to - from < sizeof zeros ? static_cast<size_t>(to - from) : sizeof zeros;
        ssize_t written = pwrite(file, zeros, size, static_cast<off_t>(from));
        if (written <= 0) return false;
        from += static_cast<uint64_t>(written);
    }
    return true;
}

void* mapFile(uint64_t offset, size_t size) {
    void* view = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
    if (view == MAP_FAILED) return nullptr;
#if defined(MADV_POPULATE_WRITE)
    madvise(view, size, MADV_POPULATE_WRITE);  // cheaper than a fault for each page
#endif
    return view;
}

void unmapFile(void* view, size_t size) { munmap(view, size); }

void (*forkHandler)();

void inForkedChild() {
    close(file);  // or the child would hold the lock on it
    file = -1;
    forkHandler();
}

void watchForks(void (*handler)()) {
    forkHandler = handler;
    pthread_atfork(nullptr, nullptr, inForkedChild);
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
