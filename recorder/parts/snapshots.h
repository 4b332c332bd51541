// ---- Snapshots: when the memory is scanned, and what of the result goes into the trace ----
// Everything here needs the lock, and may let go of it for a while.

namespace poolproof {
namespace {

enum Occasion { kAfterFrame, kAtUse, kAtExit };

// -- Roots

void addRoot(Queue<Place>& roots, Range range, Area area) {
    if (range.start >= range.end || range.end - range.start > UINT32_MAX) return;
    const uint32_t size = static_cast<uint32_t>(range.end - range.start);
    roots.push(Place{range.start, Allocation{size, 0, 0, 0}, area, nullptr, size, 0, 0, 0, 0, 0});
}

// `deepest` is the lowest address of this thread's stack that is in use.
void findRoots(Queue<Place>& roots, Word deepest) {
    roots.size = 0;
    for (size_t i = 0; i < gameModules.size; ++i) {
        const Word address = gameModules[i];
        Module module = {};
        unlock();
        const bool isLoaded = os::findModule(address, module);
        lock();
        if (!isLoaded) continue;
        for (uint32_t j = 0; j < module.dataCount; ++j) addRoot(roots, module.data[j], kStatics);
        addRoot(roots, module.threadData, kThreadLocals);
    }
    if (threadStack.holds(deepest)) addRoot(roots, Range{deepest, threadStack.end}, kOwnStack);
    // How deep another thread is cannot be known without stopping it.
    const Word kDepth = 64 * 1024;
    for (size_t i = 0; i < threadStacks.size; ++i) {
        Range stack = threadStacks[i];
        if (stack.end - stack.start > kDepth) stack.start = stack.end - kDepth;
        if (stack.end != threadStack.end) addRoot(roots, stack, kOtherStack);
    }
}

// -- Writing

// Numbers the places from which an object can be reached, and lists them in `chosen`.
void choosePlaces(Queue<uint32_t>& chosen, Occasion occasion) {
    chosen.size = 0;
    const auto choose = [&](uint32_t index) {
        const bool isOfUse = places[index].area != kDeadObject || occasion == kAtUse;
        if (isOfUse && !places[index].number && chosen.push(index)) places[index].number = static_cast<uint32_t>(chosen.size);
    };
    for (uint32_t i = 0; i < places.size; ++i) {
        if (places[i].area == kLiveObject || places[i].area == kDeadObject) choose(i);
    }
    for (size_t i = 0; i < chosen.size; ++i) {
        for (uint32_t next = places[chosen[i]].lastPointer; next; next = pointers[next - 1].previous) {
            if (Scan::isInUse(pointers[next - 1])) choose(pointers[next - 1].from);
        }
    }
}

bool isWritten(const Pointer& pointer) {
    return places[pointer.from].number && places[pointer.to].number && Scan::isInUse(pointer);
}

// Rows of a table, in records so short that a killed game leaves little of an unfinished one.
template <size_t kColumns>
class Rows {
public:
    explicit Rows(Record kind) : kind_(kind) {}
    ~Rows() { flush(); }

    void add(const uint32_t (&row)[kColumns]) {
        memcpy(rows_[count_++], row, sizeof row);
        if (count_ == kMost) flush();
    }

private:
    void flush() {
        const Bytes fields[] = {{&count_, 4}, {rows_, count_ * sizeof *rows_}};
        if (count_) writeRecord(kind_, fields);
        count_ = 0;
    }

    enum { kMost = 1000 / kColumns };
    const Record kind_;
    uint32_t count_ = 0, rows_[kMost][kColumns];
};

// So that its name can be looked up.
void writeStatic(uint64_t address) {
    static Table<bool> written;
    bool* isKnown = written.insert(address);
    if (!isKnown || *isKnown) return;
    *isKnown = true;
    const uint32_t zero = 0;
    const Bytes fields[] = {{&zero, 4}, {&address, 8}};
    writeRecord(kStaticRecord, fields);
}

void writePlaces(const Queue<uint32_t>& chosen) {
    Rows<7> rows(kPlacesRecord);
    for (size_t i = 0; i < chosen.size; ++i) {
        const Place& place = places[chosen[i]];
        const bool isObject = place.area == kLiveObject || place.area == kDeadObject;
        const uint32_t offset = isObject ? place.block.object - 1 : 0;
        const Object* object = isObject ? objects.find(place.start + offset) : nullptr;
        const uint32_t stackId = place.block.origin ? origins[place.block.origin - 1].stackId : 0;
        const uint64_t start = place.start;
        rows.add({static_cast<uint32_t>(start), static_cast<uint32_t>(start >> 32), place.block.size, stackId, place.block.serial,
                  offset, static_cast<uint32_t>(place.area) << 16 | (object ? object->classId : 0u)});
    }
}

void writeSnapshot(Occasion occasion, uint32_t stackId) {
    static Queue<uint32_t> chosen;
    choosePlaces(chosen, occasion);
    for (size_t i = 0; i < chosen.size; ++i) stackOfOrigin(places[chosen[i]].block.origin);
    uint32_t head[] = {static_cast<uint32_t>(occasion), stackId, static_cast<uint32_t>(chosen.size), 0};
    for (size_t i = 0; i < pointers.size; ++i) {
        if (!isWritten(pointers[i])) continue;
        ++head[3];
        const Place& from = places[pointers[i].from];
        if (from.area == kStatics) writeStatic(from.start + pointers[i].offset);
    }
    const Bytes fields[] = {{head, sizeof head}};
    writeRecord(kSnapshotRecord, fields);
    writePlaces(chosen);
    Rows<3> rows(kPointersRecord);
    for (size_t i = 0; i < pointers.size; ++i) {
        const Pointer& pointer = pointers[i];
        const uint32_t exact = pointer.isExact ? 1u << 31 : 0;
        if (isWritten(pointer)) rows.add({places[pointer.from].number - 1, pointer.offset, (places[pointer.to].number - 1) | exact});
    }
}

// -- When

bool isScanning;
uint32_t nextScanFrame = 30;
uint64_t snapshotBytes;

// Snapshots get half as much room as the rest of the trace, and a little to start with.
bool hasRoomForSnapshot() { return snapshotBytes <= (trace.position - snapshotBytes) / 2 + (8 << 20); }

POOLPROOF_NOINLINE void takeSnapshot(Occasion occasion, uint32_t stackId, Word usedDead) {
    static Queue<Place> roots;
    if (isScanning || !recording() || allocations.size == 0) return;
    isScanning = true;
    os::KeepError keepError;
    jmp_buf registers;
    memset(&registers, 0, sizeof registers);
    setjmp(registers);
    findRoots(roots, word(&registers));
    nameNewcomers(0);

    const Scan scan(roots, usedDead);
    if (scan.isWhole) {
        unpinAll();
        for (size_t i = 0; i < places.size; ++i) {
            if (places[i].area == kDeadObject) pin(places[i].start + places[i].block.object - 1);
        }
        const uint64_t before = trace.position;
        if (occasion != kAfterFrame || hasRoomForSnapshot()) writeSnapshot(occasion, stackId);
        snapshotBytes += trace.position - before;
    }
    // The frames between two scans grow with the work of one, which keeps its share of the time small.
    const uint64_t frames = places.size / 100 + scan.bytes / (1 << 18);
    nextScanFrame = frameCount + static_cast<uint32_t>(frames < 30 ? 30 : frames);
    isScanning = false;
}

// Records the use of a dead object, and who points at it.
void stopRecordingAtUse(Word object, Use use, uint32_t stackId) {
    writeUse(object, use, stackId);
    takeSnapshot(kAtUse, stackId, object);
    endRecording(kStoppedAtUse);
}

void stopGameIfDeadWereWritten() {
    const Word object = findWrittenDead();
    if (!object) return;
    stopRecordingAtUse(object, kWriteUse, 0);
    unlock();
    stopGame(kWriteUse);
}

void afterFrame() {
    ++frameCount;
    stopGameIfDeadWereWritten();
    if (frameCount >= nextScanFrame || needsPins()) takeSnapshot(kAfterFrame, 0, 0);
}

}  // namespace
}  // namespace poolproof
