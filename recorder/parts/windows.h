// ---- The system: Windows ----

#if defined(_WIN32)

#include <malloc.h>
#include <windows.h>

namespace poolproof {
namespace {
namespace os {

void* allocate(size_t size) { return VirtualAlloc(nullptr, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE); }
void deallocate(void* memory, size_t) { VirtualFree(memory, 0, MEM_RELEASE); }
void yield() { SwitchToThread(); }
void forget(const char* variable) { _putenv_s(variable, ""); }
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

// -- The trace file

HANDLE file;

bool resizeFile(uint64_t size) {
    LARGE_INTEGER position;
    position.QuadPart = static_cast<LONGLONG>(size);
    return SetFilePointerEx(file, position, nullptr, FILE_BEGIN) && SetEndOfFile(file);
}

Opening claimFile() {
    char magic[kMagicSize] = {};
    DWORD size = 0;
    if (GetFileType(file) != FILE_TYPE_DISK || !ReadFile(file, magic, kMagicSize, &size, nullptr)) return kNotATrace;
    if (size != 0 && memcmp(magic, kMagic, kMagicSize) != 0) return kNotATrace;
    return resizeFile(0) ? kOpened : kCannotOpen;
}

Opening openFile(const char*) {
    // Read again, because the narrow form of the variable cannot hold every name.
    const wchar_t* path = _wgetenv(L"POOLPROOF_TRACE");
    if (!path) return kCannotOpen;
    file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, nullptr, OPEN_ALWAYS, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_SHARING_VIOLATION ? kInUse : kCannotOpen;
    Opening opening = claimFile();
    if (opening != kOpened) CloseHandle(file);
    return opening;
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
void watchForks(void (*)()) {}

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

void (*crashHandler)(const Fault&);
LPTOP_LEVEL_EXCEPTION_FILTER earlierFilter;
void (*earlierAbortHandler)(int);

LONG WINAPI onException(EXCEPTION_POINTERS* pointers) {
    const EXCEPTION_RECORD& exception = *pointers->ExceptionRecord;
    Fault fault = {SIGSEGV, 0, word(exception.ExceptionAddress), 0, 0};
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
    crashHandler(Fault{kAbortInTrace, 0, site.caller, 0, 0});
    if (earlierAbortHandler != SIG_DFL && earlierAbortHandler != SIG_IGN) earlierAbortHandler(number);
}

void prepareThread() {}

void watchCrashes(void (*handler)(const Fault&)) {
    crashHandler = handler;
    earlierFilter = SetUnhandledExceptionFilter(onException);
    earlierAbortHandler = signal(SIGABRT, onAbort);
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
