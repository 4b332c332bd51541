// ---- Basics: what the compiler offers, and the types that all sections share ----

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>
#include <csignal>
#include <new>
#include <typeinfo>

#if !defined(POOLPROOF_HOOKS) && !defined(__ELF__)
#error "This platform's linker has no usable --wrap: add the hooks and define POOLPROOF_HOOKS."
#endif

#if defined(_MSC_VER)
#include <intrin.h>
#define POOLPROOF_UNCHECKED
#define POOLPROOF_THREAD_LOCAL __declspec(thread)
#define POOLPROOF_SITE(flags) {word(_AddressOfReturnAddress()) - sizeof(void*), word(_ReturnAddress()), flags}
#else
#define POOLPROOF_UNCHECKED __attribute__((no_sanitize_address))
#define POOLPROOF_THREAD_LOCAL __thread
#define POOLPROOF_SITE(flags) {word(__builtin_frame_address(0)), word(__builtin_return_address(0)), flags}
#endif

#if defined(__SANITIZE_ADDRESS__)
#define POOLPROOF_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOLPROOF_SANITIZED
#endif
#endif

#if !defined(POOLPROOF_HOOKS)
// The linker marks the ends of the section that holds the wrappers.
extern "C" __attribute__((visibility("hidden"))) const char __start_poolproof_wrappers[], __stop_poolproof_wrappers[];
#endif

// Games are recorded in debug builds, where the recorder would be several times slower.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPTIMIZE__)
#pragma GCC optimize("O2", "inline", "no-omit-frame-pointer", "no-optimize-sibling-calls")
#endif

namespace poolproof {
namespace {

typedef uintptr_t Word;
const Word kWord = sizeof(Word);

Word word(const void* pointer) { return reinterpret_cast<Word>(pointer); }

// Reads and writes memory that may belong to no living object.
POOLPROOF_UNCHECKED Word load(Word address) { return *reinterpret_cast<const volatile Word*>(address); }
POOLPROOF_UNCHECKED void store(Word address, Word value) { *reinterpret_cast<volatile Word*>(address) = value; }

struct Range {
    Word start, end;
    bool holds(Word address) const { return start <= address && address < end; }

    void widen(Range other) {
        if (start == end || other.start < start) start = other.start;
        if (other.end > end) end = other.end;
    }
};

#pragma pack(push, 1)
struct Unaligned {
    Word value;
};
#pragma pack(pop)

// A program or shared library.
struct Module {
    Word bias;
    Range whole;
    Range segment;  // the readable part that holds the address asked for
    char path[1024];
    unsigned char buildId[64];
    uint32_t buildIdSize;
    enum { kMostData = 8 };
    Range data[kMostData];  // its writable parts
    uint32_t dataCount;
    Range threadData;  // the calling thread's, where the system tells

    void addData(Range range) {
        if (dataCount < kMostData) data[dataCount++] = range;
    }
};

enum StackFlag { kCutShort = 1, kStartsAtFault = 2, kStartsInHook = 4, kNotAnEvent = 8 };

// Where the recorder was entered.
struct Site {
    Word frame;   // of the recorder's outermost function
    Word caller;  // that function's return address
    uint32_t flags;
};

#if defined(POOLPROOF_HOOKS)
const uint8_t kWayIn = 2;
bool isInWrapper(Word) { return false; }
#else
const uint8_t kWayIn = 1;
bool isInWrapper(Word address) {
    const Word start = word(__start_poolproof_wrappers);
    return address - start < word(__stop_poolproof_wrappers) - start;
}
#endif

uint64_t mix(uint64_t hash, Word address) {
    const uint64_t product = (hash ^ address) * 0xD6E8FEB86659FD93ull;
    return product << 32 | product >> 32;
}

// Return addresses, innermost first, without the recorder's own.
struct Stack {
    enum { kDepth = 64 };
    uint32_t size, flags;
    uint64_t hash;
    uint64_t addresses[kDepth];

    void clear(uint32_t newFlags) {
        size = 0;
        flags = newFlags;
        hash = 0;
    }

    // False once there is no more room.
    bool add(Word address) {
        if (isInWrapper(address)) return true;
        if (size == kDepth) {
            flags |= kCutShort;
            return false;
        }
        addresses[size++] = address;
        hash = mix(hash, address);
        return true;
    }
};

// The processor's state at a crash; 0 where it is not known.
struct Fault {
    int signal;
    Word address, instruction, frame;
    Word caller;  // right only if the crash came at the very start of a call
};

enum Opening { kOpened, kCannotOpen, kInUse, kNotATrace };

const char kMagic[] = "PPTRACE\n";
const size_t kMagicSize = 8;

}  // namespace
}  // namespace poolproof
