// ---- The trace file on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

#if defined(__APPLE__)
#include <sys/mount.h>
#else
#include <sys/vfs.h>
#endif

namespace poolproof {
namespace {
namespace os {

// A process holds the lock on its trace for as long as it has any of it mapped. That tells other
// processes, and `poolproof record`, that the trace is still being written.
int file = -1;
struct stat fileAsOpened;
uint64_t spareDisk;

// Absolute, because a game may change its folder.
char askedPath[4096];
char filePath[sizeof askedPath + 16];

const char* pathInVariable() { return getenv("POOLPROOF_TRACE"); }

// If a standard stream is closed, what the game prints must not land in the trace.
int openAboveStreams(const char* path, int flags) {
    int first = open(path, flags | O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (first < 0 || first > STDERR_FILENO) return first;
    int second = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return second;
}

bool isTheFile(const struct stat& status) {
    return status.st_ino == fileAsOpened.st_ino && status.st_dev == fileAsOpened.st_dev;
}

bool isFileOpen() {
    struct stat now;
    return fstat(file, &now) == 0 && isTheFile(now);
}

// The game may have closed the descriptor, and opened something else in its place.
bool keepFileOpen() {
    if (isFileOpen()) return true;
    file = openAboveStreams(filePath, 0);
    if (isFileOpen()) return true;
    close(file);
    file = -1;
    return false;
}

// Makes the first of PATH.1, PATH.2 and so on that does not exist, and opens it. `filePath` names it.
int createBeside(uint32_t& number) {
    for (number = 1;; ++number) {
        snprintf(filePath, sizeof filePath, "%s.%u", askedPath, number);
        int created = openAboveStreams(filePath, O_CREAT | O_EXCL);
        if (created >= 0 || errno != EEXIST) return created;
    }
}

bool openFileBeside() {
    uint32_t number;
    file = createBeside(number);
    if (file < 0) return false;
    flock(file, LOCK_EX);
    return fstat(file, &fileAsOpened) == 0;
}

// Gives the number under which the earlier trace is kept, or 0 if it cannot be.
uint32_t moveAside() {
    uint32_t number;
    int place = createBeside(number);
    if (place < 0) return 0;
    close(place);
    if (rename(askedPath, filePath) == 0) return number;
    unlink(filePath);
    return 0;
}

// 0 if it is not known.
uint64_t freeDisk() {
    struct statfs disk;
    return fstatfs(file, &disk) == 0 ? static_cast<uint64_t>(disk.f_bavail) * static_cast<uint64_t>(disk.f_bsize) : 0;
}

Opening claimFile(const char* path, void* earlierHeader, size_t headerSize, uint32_t& keptAs) {
    for (;; close(file)) {
        file = openAboveStreams(path, O_CREAT);
        if (file < 0) return kCannotOpen;
        if (fstat(file, &fileAsOpened) != 0 || !S_ISREG(fileAsOpened.st_mode)) return kNotATrace;
        if (!realpath(path, askedPath)) {
            if (errno == ENOENT) continue;  // another process has just moved it aside
            return kCannotOpen;
        }
        if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(file);
            return openFileBeside() ? kInUse : kCannotOpen;
        }
        struct stat named;
        if (stat(askedPath, &named) != 0 || !isTheFile(named)) continue;  // likewise
        if (named.st_size == 0) {
            memcpy(filePath, askedPath, sizeof askedPath);
            return kOpened;
        }
        ssize_t size = pread(file, earlierHeader, headerSize, 0);
        if (size < static_cast<ssize_t>(kMagicSize) || memcmp(earlierHeader, kMagic, kMagicSize) != 0) return kNotATrace;
        keptAs = moveAside();
        if (!keptAs) return kCannotOpen;
    }
}

// Opens an empty file at `path`. An earlier trace there becomes PATH.`keptAs`, and its header is
// read. With kInUse, another process is writing that trace, and the file opened is one beside it.
Opening openFile(const char* path, void* earlierHeader, size_t headerSize, uint32_t& keptAs) {
    const Opening opening = claimFile(path, earlierHeader, headerSize, keptAs);
    if (opening == kCannotOpen || opening == kNotATrace) {
        close(file);
    } else {
        // The game needs room for its own files, and `poolproof record` for the symbols.
        const uint64_t kMostSpare = 256 << 20, tenth = freeDisk() / 10;
        spareDisk = tenth < kMostSpare ? tenth : kMostSpare;
    }
    return opening;
}

// Goes on in a new file beside the trace, which starts with a copy of its first `length` bytes.
bool continueInCopy(uint64_t length) {
    if (!keepFileOpen() || (spareDisk && freeDisk() < spareDisk + length)) return false;
    const int original = file;
    if (!openFileBeside()) {
        close(original);
        return false;
    }
    static char buffer[64 * 1024];
    uint64_t done = 0;
    while (done < length) {
        size_t most = length - done < sizeof buffer ? static_cast<size_t>(length - done) : sizeof buffer;
        ssize_t size = pread(original, buffer, most, static_cast<off_t>(done));
        if (size <= 0 || write(file, buffer, static_cast<size_t>(size)) != size) break;
        done += static_cast<uint64_t>(size);
    }
    close(original);
    if (done < length) unlink(filePath);
    return done == length;
}

// Takes the disk space now, because a write to a mapping that finds none raises SIGBUS.
bool growFile(uint64_t from, uint64_t to) {
    struct rlimit limit;  // passing it would raise SIGXFSZ
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && to > limit.rlim_cur) return false;
    if (to >> (8 * sizeof(off_t) - 1) || !keepFileOpen()) return false;
    if (spareDisk && freeDisk() < spareDisk + (to - from)) return false;
#if defined(__linux__) && !POOLPROOF_BEFORE_ANDROID(21)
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
    if (!keepFileOpen()) return nullptr;
    void* view = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
    if (view == MAP_FAILED) return nullptr;
#if defined(MADV_POPULATE_WRITE)
    madvise(view, size, MADV_POPULATE_WRITE);  // cheaper than a fault for each page
#endif
    return view;
}

void unmapFile(void* view, size_t size) { munmap(view, size); }

void watchForks(void (*before)(), void (*inParent)(), void (*inChild)()) { pthread_atfork(before, inParent, inChild); }

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
