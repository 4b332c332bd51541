// ---- The system: Windows ----

#if defined(_WIN32)

#include <malloc.h>
#include <wchar.h>
#include <windows.h>

#include <exception>

#define POOLPROOF_CALLBACK WINAPI

namespace poolproof {
namespace {
namespace os {

void* allocate(size_t size) { return VirtualAlloc(nullptr, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE); }
void deallocate(void* memory, size_t) { VirtualFree(memory, 0, MEM_RELEASE); }
void yield() { SwitchToThread(); }
size_t sizeOfBlock(void* block) { return _msize(block); }

void say(const char* text) {
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, static_cast<DWORD>(strlen(text)), &written, nullptr);
    OutputDebugStringA(text);  // a game seldom has a console
}

// The game may be about to read the error of its last system call.
class KeepError {
public:
    KeepError() : error_(GetLastError()) {}
    ~KeepError() { SetLastError(error_); }

private:
    DWORD error_;
};

// Whether the word at `address` can be read. It costs a system call.
bool isReadable(Word address) {
    KeepError keepError;
    Word value;
    return ReadProcessMemory(GetCurrentProcess(), reinterpret_cast<void*>(address), &value, kWord, nullptr) != 0;
}

// -- Threads

DWORD endKey = FLS_OUT_OF_INDEXES;

void watchThreads(PFLS_CALLBACK_FUNCTION atEnd) { endKey = FlsAlloc(atEnd); }

bool callAtEndOfThread(Word argument) {
    return endKey != FLS_OUT_OF_INDEXES && argument && FlsSetValue(endKey, reinterpret_cast<void*>(argument));
}

// Sets a flag of this thread's, and gives what it was.
bool markThread(bool isMarked) {
    static POOLPROOF_THREAD_LOCAL bool mark;
    const bool wasMarked = mark;
    mark = isMarked;
    return wasMarked;
}

// -- The trace file

HANDLE file;

wchar_t pathBeside[4096];

HANDLE openAlone(const wchar_t* path, DWORD how) {
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, nullptr, how, 0, nullptr);
}

// Makes the first of PATH.1, PATH.2 and so on that does not exist, and opens it. `pathBeside` names it.
HANDLE createBeside(const wchar_t* path, uint32_t& number) {
    for (number = 1;; ++number) {
        if (swprintf(pathBeside, sizeof pathBeside / sizeof *pathBeside, L"%ls.%u", path, number) < 0) return INVALID_HANDLE_VALUE;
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
Opening openFile(const char*, void* earlierHeader, size_t headerSize, uint32_t& keptAs) {
    // Read again, because the narrow form of the variable cannot hold every name.
    const wchar_t* path = _wgetenv(L"POOLPROOF_TRACE");
    if (!path) return kCannotOpen;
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

// -- Modules

bool findModule(Word address, Module& module) {
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQuery(reinterpret_cast<void*>(address), &region, sizeof region)) return false;
    if (region.Type != MEM_IMAGE || region.State != MEM_COMMIT) return false;
    if (region.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE)) return false;
    wchar_t path[1024];
    if (!GetModuleFileNameW(static_cast<HMODULE>(region.AllocationBase), path, 1024)) return false;
    WideCharToMultiByte(CP_UTF8, 0, path, -1, module.path, sizeof module.path - 1, nullptr, nullptr);
    Word base = word(region.AllocationBase);
    Word headers = base + static_cast<Word>(static_cast<IMAGE_DOS_HEADER*>(region.AllocationBase)->e_lfanew);
    module.bias = base;
    module.whole = Range{base, base + reinterpret_cast<IMAGE_NT_HEADERS*>(headers)->OptionalHeader.SizeOfImage};
    IMAGE_NT_HEADERS* image = reinterpret_cast<IMAGE_NT_HEADERS*>(headers);
    for (int i = 0; i < image->FileHeader.NumberOfSections; ++i) {
        const IMAGE_SECTION_HEADER& section = IMAGE_FIRST_SECTION(image)[i];
        const Word start = base + section.VirtualAddress;
        if (section.Characteristics & IMAGE_SCN_MEM_WRITE) module.addData(Range{start, start + section.Misc.VirtualSize});
    }
    module.segment = Range{word(region.BaseAddress), word(region.BaseAddress) + region.RegionSize};
    return true;
}

// -- Stacks

const bool kHasFrameChain = false;

Word plainAddress(Word address) { return address; }

Range stackOfThread() {
    MEMORY_BASIC_INFORMATION region = {};
    if (!VirtualQuery(&region, &region, sizeof region)) return Range{0, 0};
    return Range{word(region.AllocationBase), word(region.BaseAddress) + region.RegionSize};
}

// The frames from the address `first` outwards; none if it is not met.
void unwind(Word first, Stack& stack) {
    const int kRoom = Stack::kDepth + 24;
    void* frames[kRoom];
    int size = RtlCaptureStackBackTrace(0, kRoom, frames, nullptr);
    int next = 0;
    while (next < size && word(frames[next]) != first) ++next;
    while (next < size && stack.add(word(frames[next]))) ++next;
}

// -- Crashes

const Word kNoAddress = ~Word(0);
uint64_t (*crashHandler)(const Fault&);
LPTOP_LEVEL_EXCEPTION_FILTER earlierFilter;
void (*earlierAbortHandler)(int);

LONG WINAPI onException(EXCEPTION_POINTERS* pointers) {
    const EXCEPTION_RECORD& exception = *pointers->ExceptionRecord;
    Fault fault = {SIGSEGV, kNoAddress, word(exception.ExceptionAddress), 0, 0};
    if (exception.ExceptionCode == EXCEPTION_ACCESS_VIOLATION) fault.address = exception.ExceptionInformation[1];
#if defined(_M_X64)
    if (fault.address == fault.instruction) fault.caller = load(pointers->ContextRecord->Rsp);
#endif
    crashHandler(fault);
    return earlierFilter ? earlierFilter(pointers) : EXCEPTION_CONTINUE_SEARCH;
}

void onAbort(int number) {
    const Site site = POOLPROOF_SITE(0);
    const int kAbortInTrace = 6;
    crashHandler(Fault{kAbortInTrace, kNoAddress, site.caller, 0, 0});
    if (earlierAbortHandler != SIG_DFL && earlierAbortHandler != SIG_IGN) earlierAbortHandler(number);
}

void prepareThread() {}
void noticeJump() {}
bool isTerminating() { return std::current_exception() != nullptr; }
uint32_t processId() { return GetCurrentProcessId(); }

void watchCrashes(uint64_t (*handler)(const Fault&), void (*)(uint64_t)) {
    crashHandler = handler;
    earlierFilter = SetUnhandledExceptionFilter(onException);
    earlierAbortHandler = signal(SIGABRT, onAbort);
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
