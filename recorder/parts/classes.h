// ---- Classes, known by their virtual tables ----
// The memory at hand may be no object at all, so each pointer is checked before it is followed.
// Everything here needs the lock, and may let go of it for a while.

namespace poolproof {
namespace {

// Offsets count from the counted base.
struct Class {
    enum { kMostTables = 12 };
    uint16_t id;  // 0 without RTTI
    uint16_t tableCount;
    int32_t start;                // of the whole object
    int32_t tables[kMostTables];  // where its pointers to virtual tables are

    void addTable(int32_t offset) {
        for (int i = 0; i < tableCount; ++i) {
            if (tables[i] == offset) return;
        }
        if (tableCount < kMostTables) tables[tableCount++] = offset;
    }
};

Table<Class> classes;
uint16_t classCount;

bool isConstant(Word address) { return address % kWord == 0 && moduleAt(address); }

#if defined(_MSC_VER)

// MSVC puts one of these before each virtual table. Its links are addresses in a 32-bit program,
// and otherwise count from the start of its module.
struct Locator {
    uint32_t isRelative, offset, constructorOffset, type, hierarchy, self;

    template <typename Target>
    const Target& follow(uint32_t link) const {
        return *reinterpret_cast<const Target*>((isRelative ? word(this) - self : 0) + link);
    }
};

struct Hierarchy {
    uint32_t signature, flags, baseCount, bases;
};

struct Base {
    uint32_t type, baseCount;
    int32_t offset, offsetOfOffsets, placeInOffsets;  // the second is -1 unless the base is virtual
};

const Locator* locatorOf(Word table) {
    if (!isConstant(table) || !isConstant(table - kWord) || !moduleAt(load(table - kWord))) return nullptr;
    return reinterpret_cast<const Locator*>(load(table - kWord));
}

// Notes the table pointer of each base of the whole object at `start`.
void findTables(Word object, Word start, const Locator& own, Class& found) {
    const Hierarchy& hierarchy = own.follow<Hierarchy>(own.hierarchy);
    const uint32_t* bases = &own.follow<uint32_t>(hierarchy.bases);
    for (uint32_t i = 0; i < hierarchy.baseCount; ++i) {
        const Base& base = own.follow<Base>(bases[i]);
        Word place = start + base.offset;
        if (base.offsetOfOffsets >= 0) {
            const Word offsets = load(start + base.offsetOfOffsets);
            if (!moduleAt(offsets)) continue;
            place += base.offsetOfOffsets + *reinterpret_cast<const int32_t*>(offsets + base.placeInOffsets);
        }
        const Locator* locator = place % kWord == 0 && os::isReadable(place) ? locatorOf(load(place)) : nullptr;
        if (locator && locator->type == own.type && locator->offset == place - start) found.addTable(static_cast<int32_t>(place - object));
    }
}

bool describe(Word object, Word table, Class& found, const char*& name) {
    if (!isConstant(table) || !moduleAt(load(table))) return false;
    // Without RTTI, what lies before the table may be anything.
    const Locator* locator = locatorOf(table);
    if (!locator || locator->isRelative != (kWord == 8)) return true;
    const Word type = word(&locator->follow<char>(locator->type)), decoratedName = type + 2 * kWord;
    if (!moduleAt(decoratedName) || strncmp(reinterpret_cast<const char*>(decoratedName), ".?A", 3) != 0) return true;
    name = reinterpret_cast<const std::type_info*>(type)->name();
    found.start = -static_cast<int32_t>(locator->offset);
    found.addTable(found.start);
    findTables(object, object + found.start, *locator, found);
    return true;
}

#else

// The Itanium C++ ABI puts two words before a virtual table: the offset to the whole object, and
// what `typeid` gives. Reading them ourselves also works if only some files have RTTI.
intptr_t offsetToStart(Word table) { return static_cast<intptr_t>(load(table - 2 * kWord)); }
Word typeOf(Word table) { return load(table - kWord); }
bool hasPrefix(Word table) { return isConstant(table - 2 * kWord) && isConstant(table - kWord); }

const char* nameOf(Word type) {
    if (!isConstant(type) || !isConstant(type + kWord)) return nullptr;
    Word name = load(type + kWord);
    if (kWord == 8) name = name << 1 >> 1;  // Apple keeps a flag in the top bit
    return moduleAt(name) ? reinterpret_cast<const char*>(name) : nullptr;
}

// Whether the description `type` is itself of the ABI's class `kind`.
bool isKind(Word type, const char* kind) {
    const char* name = isConstant(type) && hasPrefix(load(type)) ? nameOf(typeOf(load(type))) : nullptr;
    return name && strstr(name, kind);
}

// Notes the table pointer of the base `type`, which lies at `base`, and those of its own bases.
void findTables(Word object, Word base, Word type, Class& found) {
    if (base % kWord != 0 || !os::isReadable(base)) return;
    const Word table = load(base), own = load(object);
    const bool hasTable = hasPrefix(table) && typeOf(table) == typeOf(own) &&
                          base + offsetToStart(table) == object + offsetToStart(own);
    if (!hasTable) return;
    found.addTable(static_cast<int32_t>(base - object));

    const Word fields = type + 2 * kWord;
    if (isKind(type, "__si_class_type_info")) findTables(object, base, load(fields), found);
    if (!isKind(type, "__vmi_class_type_info")) return;
    struct Base {
        Word type;
        intptr_t offsetAndFlags;
    };
    const uint32_t count = reinterpret_cast<const uint32_t*>(fields)[1];
    const Base* bases = reinterpret_cast<const Base*>(fields + 8);
    for (uint32_t i = 0; i < count; ++i) {
        Word offset = static_cast<Word>(bases[i].offsetAndFlags >> 8);
        const bool isVirtual = bases[i].offsetAndFlags & 1;
        if (isVirtual) offset = load(table + offset);
        findTables(object, base + offset, bases[i].type, found);
    }
}

bool describe(Word object, Word table, Class& found, const char*& name) {
    if (!hasPrefix(table) || !isConstant(table)) return false;
    const intptr_t start = offsetToStart(table);
    if (start > 0 || start < -(1 << 24) || start % static_cast<intptr_t>(kWord) != 0) return false;
    found.start = static_cast<int32_t>(start);
    found.addTable(found.start);
    const Word type = typeOf(table);
    if (!type) return moduleAt(load(table)) != 0;
    name = isKind(type, "class_type_info") ? nameOf(type) : nullptr;
    if (!name) return false;
    if (*name == '*') ++name;  // GCC's mark on a class that is local to its file
    findTables(object, object + start, type, found);
    return true;
}

#endif

// The class of an object whose first word is `table`; null if that is no virtual table.
const Class* classOf(Word object, Word table) {
    if (const Class* known = table ? classes.find(table) : nullptr) return known;
    Class found = {};
    const char* name = nullptr;
    if (!describe(object, table, found, name)) return nullptr;
    if (const Class* known = classes.find(table)) return known;  // another thread came first
    Class* added = classes.insert(table);
    if (!added) {
        endForLackOfMemory();
        return nullptr;
    }
    if (name && classCount < 0xFFFF) {
        found.id = ++classCount;
        const uint32_t id = found.id, size = static_cast<uint32_t>(strnlen(name, 4000));
        const Bytes fields[] = {{&id, 4}, {&size, 4}, {name, size}};
        writeRecord(kClassRecord, fields);
    }
    *added = found;
    return added;
}

}  // namespace
}  // namespace poolproof
