// What Microsoft's runtime links into every module: its start, and the tables that the compiler assumes.
#define atexit declaredAsImported
#include <stdlib.h>
#undef atexit

#include <exception>
#include <new>
#include <typeinfo>

#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)

typedef void (*Function)();

extern "C" {

__declspec(allocate(".CRT$XCA")) Function firstConstructor[] = {nullptr};
__declspec(allocate(".CRT$XCZ")) Function lastConstructor[] = {nullptr};

static void constructStatics() {
    for (Function* volatile next = firstConstructor; next < lastConstructor; ++next) {
        if (*next) (*next)();
    }
}

struct ThreadData {
    void *start, *end, *index, *callbacks;
    unsigned zeros, flags;
};

__declspec(allocate(".tls")) char _tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char _tls_end = 0;
unsigned _tls_index;
extern const ThreadData _tls_used = {&_tls_start, &_tls_end, &_tls_index, nullptr, 0, 0};
int _fltused = 1;

#if defined(AS_DLL)

// A library has a list of its own, which runs when it is unloaded.
static Function atUnload[256];
static int atUnloadCount;

int atexit(Function function) {
    atUnload[atUnloadCount++] = function;
    return 0;
}

int __stdcall _DllMainCRTStartup(void*, unsigned reason, void*) {
    const unsigned kUnload = 0, kLoad = 1;
    if (reason == kLoad) constructStatics();
    while (reason == kUnload && atUnloadCount) atUnload[--atUnloadCount]();
    return 1;
}

#else

int _crt_atexit(Function), _configure_narrow_argv(int), _initialize_narrow_environment(), main(int, char**);

int atexit(Function function) { return _crt_atexit(function); }

void mainCRTStartup() {
    _configure_narrow_argv(1);
    _initialize_narrow_environment();
    constructStatics();
    exit(main(*__p___argc(), *__p___argv()));
}

#endif

const char* __std_type_info_name(void* data, void* names);
int __std_type_info_compare(const void* data, const void* other);

}  // extern "C"

// There are no exceptions here.
std::exception_ptr std::current_exception() noexcept { return {}; }
std::exception_ptr::exception_ptr() noexcept {}
std::exception_ptr::~exception_ptr() noexcept {}
std::exception_ptr::operator bool() const noexcept { return false; }

const std::nothrow_t std::nothrow{};
std::new_handler std::get_new_handler() noexcept { return nullptr; }

const char* std::type_info::name() const noexcept {
    alignas(16) static void* names[2];
    return __std_type_info_name(const_cast<char*>(reinterpret_cast<const char*>(this)) + sizeof(void*), names);
}

int std::type_info::__compare(const type_info& other) const noexcept {
    return __std_type_info_compare(reinterpret_cast<void* const*>(this) + 1, reinterpret_cast<void* const*>(&other) + 1);
}

// The table of `type_info`, whose functions nothing calls.
__asm__(R"(
    .section .rdata,"dr"
    .globl "??_7type_info@@6B@"
"??_7type_info@@6B@": .quad 0
    .text
)");

#if !defined(_WIN64)
__asm__(".globl __tls_array\n__tls_array = 0x2C");  // where a thread keeps its data
#endif
