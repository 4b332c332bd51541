// ---- Calls: the events that each call of the engine gives ----

namespace poolproof {
namespace {

// What the thread is in the middle of.
POOLPROOF_THREAD_LOCAL const void* autoreleasing;  // this object
POOLPROOF_THREAD_LOCAL const void* dying;          // the last release of this object
POOLPROOF_THREAD_LOCAL const void* closing;        // this pool's destructor
POOLPROOF_THREAD_LOCAL const void* managing;       // a call in which the manager may make a pool
POOLPROOF_THREAD_LOCAL const void* shuttingDown;

// Sets one of those until the call ends.
void enter(Call& call, const void*& activity, const void* value) {
    call.outer = activity;
    call.needsEnd = true;
    activity = value;
}

// -- Objects

void made(Word address, const Stack& stack) {
    const size_t kMostNewcomers = 4096;
    const bool onStack = threadStack.holds(address) || onSanitizersStack(address);
    Locked locked;
    const uint32_t stackId = idOf(stack);
    Object* object = objectAt(address);
    if (!object) return;
    *object = Object{0, 0, kAlive, kManagerOwnsPools && (managing || autoreleasing)};
    if (object->hidden) return;
    writeEvent(kMade, stackId, address, onStack, 0);
    if (!onStack) {
        newcomers.push(address);
        noteObjectInBlock(address);
    }
    nameNewcomers(kMostNewcomers);
}

// Returns where the whole object starts, as far as is known.
Word destroyed(Word address, uint32_t count, const Stack& stack) {
    {
        Locked locked;
        const uint32_t stackId = idOf(stack);
        Object* object = objectAt(address);
        if (!object) return address;
        if (object->life != kKept) {
            if (object->life != kAlive) *object = Object();  // a copy, which no constructor announced
            object->life = kDead;
            if (!object->hidden) writeEvent(kDestroyed, stackId, address, count, object->classId);
            const Class* type = object->table ? classes.find(object->table) : nullptr;
            return type ? address + type->start : address;
        }
        stopRecordingAtUse(address, kDeleteUse, stackId);
    }
    stopGame(kDeleteUse);
}

// The living object at `address`, whose first word is `table`; null if it is dead. Where an
// object has died, a real virtual table means that a copy has taken its place. It needs the lock.
Object* livingObject(Word address, Word table) {
    Object* object = objects.find(address);
    if (object && object->life == kAlive && object->table == table) return object;
    if (isTrap(table) || (object && object->life == kKept)) return nullptr;
    const Class* type = classOf(address, table);
    if (!type && hasDied(address)) return nullptr;
    object = objectAt(address);
    if (!object) return nullptr;
    if (object->life != kAlive) *object = Object{0, 0, kAlive, false};
    if (type) {
        object->table = table;
        object->classId = type->id;
    }
    return object;
}

// A retain, release or autorelease. Returns the count before it.
uint32_t counted(Record kind, Use use, Word address, const Stack& stack) {
    const bool isPoisoned = poisoned(address);
    const Touch reading = {&stack, address, use};
    touch = &reading;
    const Word table = isPoisoned ? 0 : load(address);
    const uint32_t count = isPoisoned ? 0 : countOf(reinterpret_cast<const Counted*>(address));
    touch = nullptr;
    {
        Locked locked;
        const uint32_t stackId = idOf(stack);
        if (const Object* object = isPoisoned ? nullptr : livingObject(address, table)) {
            if (!object->hidden) writeEvent(kind, stackId, address, count, object->classId);
            return count;
        }
        if (!recording()) return 0;
        const Word dead = deadObjectAround(address);
        if (keepBudget == 0 && !isPoisoned) {
            writeUse(dead ? dead : address, use, stackId);
            return 0;
        }
        stopRecordingAtUse(dead ? dead : address, use, stackId);
    }
    if (isPoisoned) askSanitizerToReport(address);
    stopGame(use);
}

// -- Pools. The base pool is never said to be pushed or closed, since --wrap cannot see that.

bool hasBasePool;
Queue<const void*> nestedPools;

bool isNested(const void* pool) {
    for (size_t i = nestedPools.size; i-- > 0;) {
        if (nestedPools[i] == pool) return true;
    }
    return false;
}

void forgetPool(const void* pool) {
    size_t index = nestedPools.size;
    while (index > 0 && nestedPools[index - 1] != pool) --index;
    if (index == 0) return;
    for (; index < nestedPools.size; ++index) nestedPools[index - 1] = nestedPools[index];
    --nestedPools.size;
}

void pushPool(const void* pool, bool isBase, uint32_t stackId) {
    hasBasePool = true;
    if (isBase) return;
    if (!nestedPools.push(pool)) endForLackOfMemory();
    writeEvent(kPoolPushed, stackId, word(pool), 0, 0);
}

void beginDrain(Call& call, bool closes) {
    nameNewcomers(0);
    writeEvent(kDrainBegan, call.stack, word(call.subject), closes, 0);
    call.needsEnd = true;
}

void beginPoolCall(Call& call, const Stack& stack) {
    Locked locked;
    call.stack = idOf(stack);
    if (call.kind == Call::Pop) {
        if (!hasBasePool) return;
        call.kind = nestedPools.size ? Call::PoolClosing : Call::Drain;
    }
    const void* pool = call.subject;
    if (call.kind == Call::PoolPushed) {
        const bool seesEveryPool = kWayIn == 2;
        // One constructor may hand over to another.
        if (!isNested(pool)) pushPool(pool, seesEveryPool ? !hasBasePool : managing != nullptr, call.stack);
    } else if (call.kind == Call::Push) {
        pushPool(nullptr, !hasBasePool || autoreleasing, call.stack);
        enter(call, managing, &call);
    } else if (call.kind == Call::PoolClosing) {
        if (!isNested(pool)) return;
        beginDrain(call, true);
        enter(call, closing, pool);
    } else if (call.kind == Call::Drain) {
        const bool alreadyBegun = (pool && pool == closing) || (shuttingDown && !isNested(pool));
        if (!alreadyBegun) beginDrain(call, false);
    } else if (call.kind == Call::Shutdown) {
        writeEvent(kShutdown, call.stack, 0, 0, 0);
        nestedPools.size = 0;
        beginDrain(call, true);
        enter(call, shuttingDown, &call);
    }
}

// Gives whether that ended a frame.
bool writeEndOfDrain(const Call& call) {
    Locked locked;
    writeEvent(kDrainEnded, call.stack, word(call.subject), call.kind != Call::Drain, 0);
    if (call.kind == Call::Shutdown) hasBasePool = false;
    if (call.kind == Call::PoolClosing) {
        forgetPool(call.subject);
        writeEvent(kPoolClosed, call.stack, word(call.subject), 0, 0);
    }
    const bool endsFrame = call.kind == Call::Drain && !isNested(call.subject);
    if (endsFrame) afterFrame();
    return endsFrame;
}

void endDrain(const Call& call) {
    if (!recording()) return;
    InRecorder inRecorder;
    if (!writeEndOfDrain(call)) return;
    stayAheadOfStatics();
    expectKill();
}

// -- Every call

bool isAboutObject(Call::Kind kind) { return kind <= Call::Autorelease; }

void beginObjectCall(Call& call, const Stack& stack) {
    const Word address = word(call.subject);
    if (call.kind == Call::Made) {
        made(address, stack);
    } else if (call.kind == Call::Destroyed) {
        const uint32_t count = countOf(static_cast<const Counted*>(call.subject));
        call.outer = reinterpret_cast<const void*>(destroyed(address, count, stack));
        call.needsEnd = true;
        if (dying == call.subject) dying = nullptr;
    } else if (call.kind == Call::Retain) {
        counted(kRetain, kRetainUse, address, stack);
    } else if (call.kind == Call::Release) {
        if (counted(kRelease, kReleaseUse, address, stack) == 1) enter(call, dying, call.subject);
    } else {
        counted(kAutorelease, kAutoreleaseUse, address, stack);
        enter(call, autoreleasing, call.subject);
        if (!kManagerOwnsPools) return;
        Locked locked;
        hasBasePool = true;
    }
}

POOLPROOF_NOINLINE void begin(Call& call, const Site& site) {
    if (state.load(std::memory_order_acquire) == kNotStarted) start();
    if (!recording() || holdsLock) return;
    if (call.kind == Call::FindPool) return enter(call, managing, &call);
    // A null object is left for the engine to crash on. What `autorelease` does to its own object
    // is part of that one event.
    if (isAboutObject(call.kind) && (!call.subject || call.subject == autoreleasing)) return;
    os::noticeJump();
    InRecorder inRecorder;
    if (!threadIsPrepared) prepareThread();
    Stack stack;
    capture(site, stack);
    if (isAboutObject(call.kind)) {
        beginObjectCall(call, stack);
    } else {
        beginPoolCall(call, stack);
    }
}

POOLPROOF_NOINLINE void end(const Call& call) {
    switch (call.kind) {
    case Call::Destroyed: layOut(word(call.subject), word(call.outer)); break;
    case Call::Release: dying = call.outer; break;
    case Call::Autorelease: autoreleasing = call.outer; break;
    case Call::Push:
    case Call::FindPool: managing = call.outer; break;
    case Call::Drain: endDrain(call); break;
    case Call::PoolClosing:
        closing = call.outer;
        endDrain(call);
        break;
    case Call::Shutdown:
        shuttingDown = call.outer;
        endDrain(call);
        break;
    case Call::Made:
    case Call::Retain:
    case Call::PoolPushed:
    case Call::Pop: break;
    }
}

bool idle() { return state.load(std::memory_order_relaxed) == kIdle; }

}  // namespace
}  // namespace poolproof
