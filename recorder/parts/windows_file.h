// ---- The trace file on Windows ----

#if defined(_WIN32)

namespace poolproof {
namespace {
namespace os {

HANDLE file;

const int kLongestPath = 4096;
wchar_t pathBeside[kLongestPath];

// In UTF-8, because the narrow form of the variable cannot hold every name.
const char* pathInVariable() {
    static char path[3 * kLongestPath];
    const wchar_t* wide = _wgetenv(L"POOLPROOF_TRACE");
    return wide && WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, nullptr, nullptr) ? path : nullptr;
}

HANDLE openAlone(const wchar_t* path, DWORD how) {
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, nullptr, how, 0, nullptr);
}

// Makes the first of PATH.1, PATH.2 and so on that does not exist, and opens it. `pathBeside` names it.
HANDLE createBeside(const wchar_t* path, uint32_t& number) {
    for (number = 1;; ++number) {
        if (swprintf(pathBeside, kLongestPath, L"%ls.%u", path, number) < 0) return INVALID_HANDLE_VALUE;
        HANDLE created = openAlone(pathBeside, CREATE_NEW);
        if (created != INVALID_HANDLE_VALUE || GetLastError() != ERROR_FILE_EXISTS) return created;
    }
}

// Gives the number under which the earlier trace is kept, or 0 if it cannot be.
uint32_t moveAside(const wchar_t* path) {
    uint32_t number;
    HANDLE place = createBeside(path, number);
    if (place == INVALID_HANDLE_VALUE) return 0;
    CloseHandle(place);
    if (MoveFileExW(path, pathBeside, MOVEFILE_REPLACE_EXISTING)) return number;
    DeleteFileW(pathBeside);
    return 0;
}

// Opens an empty file at the path. An earlier trace there becomes PATH.`keptAs`, and its header is
// read. With kInUse, another process is writing that trace, and the file opened is one beside it.
Opening openFile(const char* utf8, void* earlierHeader, size_t headerSize, uint32_t& keptAs) {
    static wchar_t path[kLongestPath];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, utf8, -1, path, kLongestPath)) return kCannotOpen;
    for (;;) {
        file = openAlone(path, OPEN_ALWAYS);
        if (file == INVALID_HANDLE_VALUE) {
            uint32_t number;
            if (GetLastError() == ERROR_SHARING_VIOLATION) file = createBeside(path, number);
            return file == INVALID_HANDLE_VALUE ? kCannotOpen : kInUse;
        }
        DWORD size = 0;
        const bool isRead =
            GetFileType(file) == FILE_TYPE_DISK && ReadFile(file, earlierHeader, static_cast<DWORD>(headerSize), &size, nullptr);
        if (isRead && size == 0) return kOpened;
        CloseHandle(file);
        if (!isRead || size < kMagicSize || memcmp(earlierHeader, kMagic, kMagicSize) != 0) return kNotATrace;
        keptAs = moveAside(path);
        if (!keptAs) return kCannotOpen;
    }
}

// A mapping that is larger than its file takes the disk space, or fails.
bool growFile(uint64_t, uint64_t to) {
    HANDLE mapping =
        CreateFileMappingW(file, nullptr, PAGE_READWRITE, static_cast<DWORD>(to >> 32), static_cast<DWORD>(to), nullptr);
    return mapping && CloseHandle(mapping);
}

void* mapFile(uint64_t offset, size_t size) {
    HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READWRITE, 0, 0, nullptr);
    if (!mapping) return nullptr;
    void* view = MapViewOfFile(mapping, FILE_MAP_WRITE, static_cast<DWORD>(offset >> 32), static_cast<DWORD>(offset), size);
    CloseHandle(mapping);
    return view;
}

void unmapFile(void* view, size_t) { UnmapViewOfFile(view); }
bool continueInCopy(uint64_t) { return false; }
void watchForks(void (*)(), void (*)(), void (*)()) {}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
