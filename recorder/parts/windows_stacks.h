// ---- Modules and stacks on Windows ----

#if defined(_WIN32)

namespace poolproof {
namespace {
namespace os {

// -- Modules

// A PDB is known by the 20 bytes that follow `RSDS` in its module's CodeView record.
void readBuildId(const IMAGE_NT_HEADERS& image, Module& module) {
    const uint32_t kSignatureSize = 4, kIdSize = 20;
    const IMAGE_DATA_DIRECTORY& list = image.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DEBUG];
    const IMAGE_DEBUG_DIRECTORY* entries = reinterpret_cast<const IMAGE_DEBUG_DIRECTORY*>(module.bias + list.VirtualAddress);
    for (size_t i = 0; i < list.Size / sizeof *entries; ++i) {
        const IMAGE_DEBUG_DIRECTORY& entry = entries[i];
        if (entry.Type != IMAGE_DEBUG_TYPE_CODEVIEW || !entry.AddressOfRawData || entry.SizeOfData < kSignatureSize + kIdSize) continue;
        const char* record = reinterpret_cast<const char*>(module.bias + entry.AddressOfRawData);
        if (memcmp(record, "RSDS", kSignatureSize) != 0) continue;
        module.buildIdSize = kIdSize;
        memcpy(module.buildId, record + kSignatureSize, kIdSize);
    }
}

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
    readBuildId(*image, module);
    for (int i = 0; i < image->FileHeader.NumberOfSections; ++i) {
        const IMAGE_SECTION_HEADER& section = IMAGE_FIRST_SECTION(image)[i];
        const Word start = base + section.VirtualAddress;
        if (section.Characteristics & IMAGE_SCN_MEM_WRITE) module.addData(Range{start, start + section.Misc.VirtualSize});
    }
    module.segment = Range{word(region.BaseAddress), word(region.BaseAddress) + region.RegionSize};
    return true;
}

// -- Stacks

#if defined(_WIN64)
const bool kHasFrameChain = false;
#else
const bool kHasFrameChain = true;
#endif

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

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
