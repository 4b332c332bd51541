// ---- The system: Windows ----

#if defined(_WIN32)

#include <malloc.h>
#include <wchar.h>
#include <windows.h>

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

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
