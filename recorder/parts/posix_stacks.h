// ---- Modules and stacks on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

namespace poolproof {
namespace {
namespace os {

// -- Modules

#if defined(__APPLE__)

bool findModule(Word address, Module& module) {
    Dl_info info;
    if (!dladdr(reinterpret_cast<void*>(address), &info)) return false;
    const mach_header_64* header = static_cast<const mach_header_64*>(info.dli_fbase);
    if (header->magic != MH_MAGIC_64) return false;
    snprintf(module.path, sizeof module.path, "%s", info.dli_fname);
    Word next = word(header + 1);
    for (uint32_t i = 0; i < header->ncmds; ++i) {
        const load_command* command = reinterpret_cast<const load_command*>(next);
        next += command->cmdsize;
        if (command->cmd == LC_UUID) {
            module.buildIdSize = 16;
            memcpy(module.buildId, reinterpret_cast<const uuid_command*>(command)->uuid, 16);
        }
        if (command->cmd != LC_SEGMENT_64) continue;
        const segment_command_64* segment = reinterpret_cast<const segment_command_64*>(command);
        if (strcmp(segment->segname, SEG_TEXT) == 0) {
            module.bias = word(header) - segment->vmaddr;
            module.whole = Range{word(header), word(header) + static_cast<Word>(segment->vmsize)};
        }
        Word start = module.bias + segment->vmaddr;
        Range range = {start, start + static_cast<Word>(segment->vmsize)};
        if (segment->initprot & VM_PROT_WRITE) module.addData(range);
        if ((segment->initprot & VM_PROT_READ) && range.holds(address)) module.segment = range;
    }
    return module.segment.holds(address);
}

#else

void readBuildId(Range notes, Module& module) {
    const uint32_t kBuildIdNote = 3;
    while (notes.start + sizeof(ElfW(Nhdr)) <= notes.end) {
        const ElfW(Nhdr)* note = reinterpret_cast<const ElfW(Nhdr)*>(notes.start);
        const char* name = reinterpret_cast<const char*>(note + 1);
        const char* content = name + ((note->n_namesz + 3) & ~3u);
        notes.start = word(content) + ((note->n_descsz + 3) & ~3u);
        if (notes.start > notes.end || note->n_type != kBuildIdNote || note->n_namesz != 4) continue;
        if (memcmp(name, "GNU", 4) != 0 || note->n_descsz > sizeof module.buildId) continue;
        module.buildIdSize = note->n_descsz;
        memcpy(module.buildId, content, note->n_descsz);
    }
}

struct ModuleSearch {
    Word address;
    Module* module;
};

Range rangeOf(const dl_phdr_info* info, int header) {
    Word start = info->dlpi_addr + info->dlpi_phdr[header].p_vaddr;
    return Range{start, start + info->dlpi_phdr[header].p_memsz};
}

int visitModule(dl_phdr_info* info, size_t, void* data) {
    const ModuleSearch& search = *static_cast<ModuleSearch*>(data);
    Module& module = *search.module;
    module.whole = Range{~Word(0), 0};
    for (int i = 0; i < info->dlpi_phnum; ++i) {
        if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
        Range range = rangeOf(info, i);
        if (range.start < module.whole.start) module.whole.start = range.start;
        if (range.end > module.whole.end) module.whole.end = range.end;
        if ((info->dlpi_phdr[i].p_flags & PF_R) && range.holds(search.address)) module.segment = range;
    }
    if (!module.segment.holds(search.address)) return 0;
    module.bias = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; ++i) {
        const ElfW(Phdr)& header = info->dlpi_phdr[i];
        if (header.p_type == PT_NOTE) readBuildId(rangeOf(info, i), module);
        if (header.p_type == PT_LOAD && (header.p_flags & PF_W)) module.addData(rangeOf(info, i));
#if defined(__GLIBC__)
        const Word threadData = word(info->dlpi_tls_data);
        if (header.p_type == PT_TLS && threadData) module.threadData = Range{threadData, threadData + header.p_memsz};
#endif
    }
    // The program itself has no name here, and a library's may be relative.
    const char* name = info->dlpi_name && *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    char resolved[4096];
    const char* path = realpath(name, resolved) ? resolved : name;
    memcpy(module.path, path, strnlen(path, sizeof module.path - 1));
    return 1;
}

bool findModule(Word address, Module& module) {
    ModuleSearch search = {address, &module};
#if POOLPROOF_BEFORE_ANDROID(21) && defined(__arm__)
    // There is no list of modules, but each begins with its headers.
    Dl_info found;
    if (!dladdr(reinterpret_cast<void*>(address), &found) || !isReadable(word(found.dli_fbase))) return false;
    const ElfW(Ehdr)* file = static_cast<const ElfW(Ehdr)*>(found.dli_fbase);
    if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0) return false;
    dl_phdr_info info = {};
    info.dlpi_name = found.dli_fname;
    info.dlpi_phdr = reinterpret_cast<const ElfW(Phdr)*>(word(file) + file->e_phoff);
    info.dlpi_phnum = file->e_phnum;
    for (int i = info.dlpi_phnum; i-- > 0;) {
        const ElfW(Phdr)& header = info.dlpi_phdr[i];
        if (header.p_type == PT_LOAD) info.dlpi_addr = word(file) + header.p_offset - header.p_vaddr;
    }
    return visitModule(&info, sizeof info, &search) != 0;
#else
    return dl_iterate_phdr(visitModule, &search) != 0;
#endif
}

#endif

// -- Stacks

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
const bool kHasFrameChain = true;
#else
const bool kHasFrameChain = false;
#endif

// Without the signature that pointer authentication puts in a return address.
Word plainAddress(Word address) {
#if defined(__aarch64__)
    __asm__("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(address) : : "x30");
#endif
    return address;
}

Range stackOfThread() {
#if defined(__APPLE__)
    Word top = word(pthread_get_stackaddr_np(pthread_self()));
    return Range{top - pthread_get_stacksize_np(pthread_self()), top};
#else
    pthread_attr_t attributes;
    void* bottom = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return Range{word(bottom), word(bottom) + size};
#endif
}

struct Unwinding {
    Word first;
    bool met;
    Stack* stack;
};

_Unwind_Reason_Code visitFrame(_Unwind_Context* context, void* data) {
    Unwinding& unwinding = *static_cast<Unwinding*>(data);
    Word address = plainAddress(_Unwind_GetIP(context));
    if ((address | 1) == (unwinding.first | 1)) unwinding.met = true;  // Thumb code sets the low bit
    if (!unwinding.met) return _URC_NO_REASON;
    return address && unwinding.stack->add(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The frames from the address `first` outwards; none if it is not met.
void unwind(Word first, Stack& stack) {
    Unwinding unwinding = {plainAddress(first), false, &stack};
    _Unwind_Backtrace(visitFrame, &unwinding);
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
